//! Runs `lineart preview`: a page that sends the flags of `render`, and shows what they draw.

mod browser;
mod command;
mod secret;
mod server;
mod studio;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::ArgMatches;
use signal_hook::consts::SIGINT;

use super::flags::PreviewFlags;
use super::signals::Signals;
use super::{console, exhaustion, input, usage};
use command::Launch;
use secret::Secret;
use server::Site;
use studio::Studio;
use watch::Watch;

pub fn run(flags: &PreviewFlags, matches: &ArgMatches) -> Result<()> {
    let model = match &flags.render.inputs[..] {
        [model] if !input::is_standard(model) && !model.is_dir() => model,
        _ => usage!("preview shows one model, and needs its file to watch"),
    };
    let files = || [model].into_iter().chain(&flags.render.scene.add);
    // A pipe could be read only once.
    if let Some(file) = files().find(|it| it.metadata().is_ok_and(|it| !it.is_file())) {
        let name = file.display();
        bail!("{name}: it is not a regular file, so it cannot be watched");
    }
    exhaustion::prepare()?;
    let launch = Launch::new(model, matches)?;
    let watch = Watch::new(files())?;
    let changes = watch.saves.clone();
    let studio = Studio::open(launch, watch)?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, flags.port));
    let listener = listener.with_context(|| format!("cannot listen on port {}", flags.port))?;
    let site = Arc::new(Site {
        port: listener.local_addr()?.port(),
        secret: Secret::new()?,
        studio,
        changes,
    });
    let address = format!("http://{}/{}/", listener.local_addr()?, site.secret.text);
    // Being stopped is how it is meant to end.
    let signals = Signals::new(Some(SIGINT))?;
    super::print(|out| writeln!(out, "{address}"))?;
    console::line("the preview is ready; Ctrl-C ends it");
    if !flags.no_open {
        let site = site.clone();
        std::thread::spawn(move || {
            let is_over = || site.secret.is_used() || signals.waiting().is_some();
            let opened = signals.held_during(|| browser::open(&address, is_over));
            if opened.is_err() {
                let note = format!("no browser could be started; open {address} in one");
                console::note(&note);
            }
        });
    }
    Ok(server::serve(listener, &site)?)
}
