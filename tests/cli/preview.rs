//! The preview's server, without a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use lineart::Format;
use serde_json::{Value, json};

use crate::cli::support::Desk;

struct Preview {
    server: Child,
    /// With its port.
    host: String,
    secret: String,
}

impl Preview {
    fn start(desk: &Desk, words: &[&str]) -> Self {
        Self::of(desk.command("preview --no-open").args(words))
    }

    fn of(command: &mut Command) -> Self {
        let mut server = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(server.stdout.take().unwrap())
            .read_line(&mut address)
            .unwrap();
        let address = address
            .trim_start_matches("http://")
            .trim_end_matches("/\n");
        let (host, secret) = address.split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:"), "{address}");
        Self {
            server,
            host: host.into(),
            secret: secret.into(),
        }
    }

    /// The path in `start` counts from the printed address.
    fn send(&self, start: &str, headers: &str, body: &str) -> TcpStream {
        let start = start.replacen('/', &format!("/{}/", self.secret), 1);
        self.send_as_it_is(&start, headers, body)
    }

    fn send_as_it_is(&self, start: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let text = format!(
            "{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    fn get(&self, path: &str) -> (u16, Vec<u8>) {
        answer(self.send(&format!("GET {path}"), &format!("Host: {}", self.host), ""))
    }

    fn order(&self, order: &Value) -> TcpStream {
        let headers = format!(
            "Host: {0}\r\nOrigin: http://{0}\r\nContent-Type: application/json",
            self.host
        );
        self.send("POST /draw", &headers, &order.to_string())
    }

    /// What the page would show, or the error.
    fn draw(&self, flags: &Value) -> Result<Value, String> {
        match answer(self.order(&json!({ "flags": flags }))) {
            (200, body) => Ok(serde_json::from_slice(&body).unwrap()),
            (_, body) => Err(String::from_utf8(body).unwrap()),
        }
    }

    fn data(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).1).unwrap()
    }

    /// Does something, and waits until the server has seen a save.
    fn after(&self, act: impl FnOnce()) {
        let before = self.data("/saves")["saves"].clone();
        act();
        assert_ne!(
            self.data(&format!("/saves?after={before}"))["saves"],
            before
        );
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

fn answer(mut stream: TcpStream) -> (u16, Vec<u8>) {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let end = bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap();
    (
        str::from_utf8(&bytes[9..12]).unwrap().parse().unwrap(),
        bytes.split_off(end + 4),
    )
}

#[test]
fn the_page_and_all_that_it_loads_are_built_in() {
    let desk = Desk::new();
    let preview = Preview::start(&desk, &["cube.glb"]);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/cli/preview/page");
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (status, body) =
            preview.get(&format!("/{}", file.file_name().display()).replace("index.html", ""));
        assert!(
            status == 200 && body == std::fs::read(file.path()).unwrap(),
            "{file:?}"
        );
        assert!(
            !String::from_utf8(body).unwrap().contains("://"),
            "{file:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn the_command_writes_what_is_shown_and_what_is_saved() {
    let (desk, name) = (Desk::new(), "-it's a \"$model\" *.glb");
    desk.write(name, desk.read("orrery.glb"));
    let started = [
        "--with",
        "hatch,hidden",
        "--sun",
        "-40,50",
        "--ground",
        "--size",
        "400x300",
        "--",
        name,
    ];
    let (before, preview) = (desk.files(""), Preview::start(&desk, &started));
    let flags = &preview.data("/setup")["flags"];
    // Nothing that was drawn before may leave a trace.
    preview
        .draw(&json!([["style", "toon"], ["time", "1"], ["zoom", "3"]]))
        .unwrap();
    assert_eq!(
        answer(preview.order(&json!({ "flags": flags, "draft": true }))).0,
        200
    );
    let shown = preview.draw(flags).unwrap();
    let save = |it: &Format| {
        answer(preview.order(&json!({ "flags": flags, "format": it.extension(), "save": true }))).1
    };
    let saved: Vec<_> = Format::ALL.iter().map(save).collect();
    assert_eq!(desk.files(""), before);
    assert!(shown["svg"].as_str().unwrap().as_bytes() == saved[0]);
    assert!(
        desk.command("render -o -")
            .args(started)
            .output()
            .unwrap()
            .stdout
            == saved[0]
    );

    for (format, saved) in Format::ALL.iter().zip(saved) {
        let order = json!({ "flags": flags, "format": format.extension() });
        let shown: Value = serde_json::from_slice(&answer(preview.order(&order)).1).unwrap();
        let file = &shown["file"];
        let line = file["command"]
            .as_str()
            .unwrap()
            .replacen("lineart", "\"$0\"", 1);
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &line, env!("CARGO_BIN_EXE_lineart")])
            .current_dir(desk.path(""));
        assert!(shell.output().unwrap().status.success(), "{line}");
        assert!(desk.read(file["name"].as_str().unwrap()) == saved, "{line}");
    }
}

#[test]
fn it_answers_only_to_its_own_address_and_page() {
    let desk = Desk::new();
    let preview = Preview::start(&desk, &["cube.glb"]);
    let (host, json) = (&preview.host, "Content-Type: application/json");
    let port = host.split_once(':').unwrap().1;
    let order = r#"{"flags": []}"#;
    for (start, headers, body, status) in [
        ("GET /", format!("Host: localhost:{port}"), "", 200),
        ("GET /", format!("Host: example.test:{port}"), "", 403),
        (
            "GET /setup",
            format!("Host: localhost.example.test:{port}"),
            "",
            403,
        ),
        ("GET /", "Host: localhost".to_owned(), "", 403),
        ("POST /draw", format!("Host: {host}\r\n{json}"), order, 200),
        (
            "POST /draw",
            format!("Host: {host}\r\n{json}\r\nOrigin: http://example.test"),
            order,
            403,
        ),
        (
            "POST /draw",
            format!("Host: {host}\r\n{json}\r\nOrigin: null"),
            order,
            403,
        ),
        (
            "POST /draw",
            format!("Host: {host}\r\nContent-Type: text/plain"),
            order,
            415,
        ),
        ("POST /draw", format!("Host: {host}\r\n{json}"), "{", 400),
        (
            "POST /draw",
            format!("Host: {host}\r\n{json}"),
            &" ".repeat((1 << 20) + 1),
            413,
        ),
        ("GET /draw", format!("Host: {host}"), "", 405),
        ("GET /cube.glb", format!("Host: {host}"), "", 404),
        ("GET /../cube.glb", format!("Host: {host}"), "", 404),
    ] {
        assert_eq!(
            answer(preview.send(start, &headers, body)).0,
            status,
            "{start} {headers}"
        );
    }
}

#[test]
fn without_its_secret_every_request_gets_the_same_refusal() {
    let desk = Desk::new();
    let [preview, other] = [(); 2].map(|()| Preview::start(&desk, &["cube.glb"]));
    let (secret, host) = (&preview.secret, &preview.host);
    assert!(secret.len() == 32 && *secret != other.secret);
    let headers = format!("Host: {host}\r\nContent-Type: application/json");
    let ask = |start: &str| answer(preview.send_as_it_is(start, &headers, r#"{"flags": []}"#));
    let refusal = ask("GET /nothing");
    assert_eq!(refusal.0, 403);
    for start in [
        "GET /",
        "GET /main.js",
        "GET /setup",
        "GET /saves",
        "POST /draw",
    ] {
        let under = |first: &str| ask(&start.replacen('/', &format!("/{first}/"), 1));
        assert_eq!(under(secret).0, 200, "{start}");
        for found in [
            ask(start),
            under(&other.secret),
            under(&secret[..31]),
            under(""),
        ] {
            assert_eq!(found, refusal, "{start}");
        }
    }
}

/// A script stands in for the desktop's launcher.
#[cfg(target_os = "linux")]
#[test]
fn the_browser_gets_the_secret_in_a_private_file_that_does_not_stay() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    fn until(is_so: impl Fn() -> bool) {
        let mut tries = 0..3000;
        while !is_so() {
            tries.next().expect("it happens in the end");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    for is_visited in [true, false] {
        let desk = Desk::new();
        desk.write("bin/xdg-open", "#!/bin/sh\necho \"$@\" > given\n");
        fs::set_permissions(desk.path("bin/xdg-open"), fs::Permissions::from_mode(0o700)).unwrap();
        let mut command = desk.command("preview cube.glb");
        let mut preview = Preview::of(
            command
                .env("HOME", desk.path(""))
                .env("PATH", desk.path("bin")),
        );
        until(|| fs::read(desk.path("given")).is_ok_and(|it| it.ends_with(b"\n")));
        let given = String::from_utf8(desk.read("given")).unwrap();
        let file = desk.path(given.trim_end());
        assert!(!given.contains(&preview.secret));
        assert!(fs::read_to_string(&file).unwrap().contains(&preview.secret));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        if is_visited {
            preview.get("/");
            until(|| !file.exists());
        }
        let kill = format!("kill -INT {}", preview.server.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(preview.server.wait().unwrap().success() && !file.exists());
    }
}

#[test]
fn the_page_cannot_name_a_file_and_hears_of_a_wrong_flag() {
    let desk = Desk::new();
    desk.write("other.toml", "");
    let (before, preview) = (desk.files(""), Preview::start(&desk, &["cube.glb"]));
    for (name, value, cause) in [
        ("style", "other.toml", "only the path"),
        ("asset-root", ".", "only the path"),
        ("output", "a.svg", "no flag --output"),
        ("turntable", "4", "no flag --turntable"),
        ("ground", "orrery.glb", "unexpected value"),
        ("size", "--output=a.svg", "not a page size"),
        ("orbit", "1", "write 2 numbers"),
        ("fov", "200", "--fov must lie"),
    ] {
        let error = preview.draw(&json!([[name, value]])).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(desk.files(""), before);
}

#[test]
fn saves_are_noticed_and_a_broken_file_recovers() {
    let (desk, cube) = (Desk::new(), crate::generator::Shape::cuboid([1.0; 3]));
    let model = format!("mtllib parts/a.mtl\nusemtl paint\n{}", cube.obj("cube"));
    desk.write("a.obj", &model);
    desk.write("parts/a.mtl", "newmtl paint\nKd 1 0 0");
    desk.write("look.toml", "base = 'toon'");
    let preview = Preview::start(&desk, &["a.obj", "--style", "look.toml"]);
    let shown = || {
        preview
            .draw(&json!([["style", "look.toml"]]))
            .map(|it| it["svg"].as_str().unwrap().to_owned())
    };
    let first = shown().unwrap();

    preview.after(|| desk.write("parts/a.mtl", "newmtl paint\nKd 0 0 1"));
    assert!(shown().is_ok_and(|it| it != first && it == desk.draw("a.obj --style look.toml").text));
    preview.after(|| desk.write("look.toml", "base = 'oil'"));
    assert!(shown().unwrap_err().contains("look.toml"));
    preview.after(|| desk.write("look.toml", "background = '#123456'"));
    preview.after(|| std::fs::remove_file(desk.path("a.obj")).unwrap());
    assert!(shown().unwrap_err().contains("a.obj"));
    desk.write("new", &model);
    preview.after(|| std::fs::rename(desk.path("new"), desk.path("a.obj")).unwrap());
    assert!(shown().unwrap().contains("#123456"));
}

#[test]
fn an_added_file_is_shown_and_watched() {
    let block = |height| crate::generator::Shape::cuboid([0.5, height, 0.5]).obj("post");
    let desk = Desk::new();
    desk.write("parts/post.obj", block(2.0));
    let preview = Preview::start(&desk, &["cube.glb", "--add", "parts/post.obj"]);
    let shown = |flags: Value| preview.draw(&flags).map(|it| it["svg"].clone());
    preview.after(|| desk.write("parts/post.obj", block(9.0)));
    let joined = desk.draw("cube.glb --add parts/post.obj").text;
    assert!(shown(json!([["add", "parts/post.obj"]])).unwrap() == joined);
    assert!(shown(json!([])).unwrap() == desk.draw("cube.glb").text);
    assert!(shown(json!([["add", "orrery.glb"]])).is_err());
}

#[test]
fn of_orders_that_pile_up_the_last_is_drawn_and_stale_ones_are_dropped() {
    let desk = Desk::new();
    let preview = Preview::start(&desk, &["lighthouse.glb"]);
    let order = |turn: u32| {
        preview.order(&json!({ "flags": [["orbit", format!("{turn},20")], ["style", "toon"]] }))
    };
    let waiting: Vec<_> = (0..30).map(order).collect();
    let statuses: Vec<_> = waiting.into_iter().map(|it| answer(it).0).collect();
    assert!(
        statuses.contains(&409) && statuses.last() == Some(&200),
        "{statuses:?}"
    );
}

#[test]
fn it_does_not_start_on_what_render_would_refuse() {
    let desk = Desk::new();
    desk.fails("preview gone.glb", 1, &["gone.glb"]);
    desk.fails("preview cube.glb --style oil", 1, &["oil"]);
    desk.fails("preview cube.glb --fov 200", 2, &["--fov"]);
    desk.fails("preview cube.glb -o a.svg", 2, &["--output is for render"]);
    desk.fails("preview -", 2, &["one model"]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    desk.fails(
        &format!("preview cube.glb --port {port}"),
        1,
        &[&format!("port {port}")],
    );
    let help = desk.ok("preview --help").out;
    assert!(help.contains("--orbit") && help.contains("--port") && !help.contains("--out-dir"));
}
