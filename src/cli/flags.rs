//! The command line as it is typed. The comments here are the text of `--help`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueHint};
use lineart::{
    Color, Format, Layer, Length, Lighting, PageSize, Plane, Projection, Seams, Shading, Side,
    Style, Target, Units, UpAxis,
};

use super::input::{KINDS, Kind};
use super::values::{self, Globs};

pub const EXAMPLES: &str = "\
Examples:
  lineart render scene.glb -o out.svg
  lineart render chair.glb --view iso --sun -40,50 --ground --with hatch
  lineart render models --out-dir drawings --style technical --size a4
  lineart render ship.glb --turntable 48 --out-dir frames --format png
  lineart info scene.glb";

pub const RENDER_NOTES: &str = "\
Layers: silhouette, contour, border, crease, material, intersection, loose, light-contour, shadow,
hidden, hatch, tone, highlight, shade, cast, fill, bevel, tangent, texture, dots, section,
section-hatch, section-fill, trail, dimension, balloon, frame, cutting-plane, fold, centre.
LEN takes px, mm, cm, in or pt. Angles are in degrees; y is up; azimuth 0 is +z and 90 is +x.";

/// Turns glTF, STL, OBJ, 3MF and PLY into line drawings, with exact hidden lines and cast shadows.
#[derive(Parser)]
#[command(name = "lineart", version, max_term_width = 100, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw models as SVG, PNG, PDF, DXF or JSON
    #[command(after_help = format!("{RENDER_NOTES}\n\n{EXAMPLES}"), args_override_self = true)]
    Render(Box<RenderFlags>),
    /// Choose a view by eye, in the browser, and get its command
    #[cfg(feature = "preview")]
    #[command(after_help = RENDER_NOTES, args_override_self = true, mut_args = for_preview)]
    Preview(Box<PreviewFlags>),
    /// List a model's objects, cameras, lights, animations and bounds
    Info(Box<InfoFlags>),
    /// Print a built-in style as TOML, to start your own from
    Style {
        /// The style to print
        #[arg(value_parser = PossibleValuesParser::new(Style::NAMES), ignore_case = true)]
        name: String,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[cfg(feature = "preview")]
#[derive(Args)]
pub struct PreviewFlags {
    /// For preview: listen on this port [default: a free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    /// For preview: print the address, and do not open the browser
    #[arg(long)]
    pub no_open: bool,
    #[command(flatten)]
    pub render: RenderFlags,
}

#[derive(Args)]
pub struct InfoFlags {
    /// A glTF, STL, OBJ, 3MF or PLY file, or - for standard input
    pub file: PathBuf,
    /// For info: print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub scene: SceneFlags,
}

#[derive(Args)]
pub struct RenderFlags {
    /// glTF, STL, OBJ, 3MF or PLY files, folders of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Search folders only for these: gltf, stl, obj, 3mf, ply [default: all]
    #[arg(long = "inputs", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = values::choice(KINDS), ignore_case = true, hide_possible_values = true)]
    pub kinds: Vec<Kind>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub scene: SceneFlags,
    #[command(flatten)]
    pub drafting: DraftingFlags,
    #[command(flatten)]
    pub camera: CameraFlags,
    #[command(flatten)]
    pub light: LightFlags,
    #[command(flatten)]
    pub lines: LineFlags,
    #[command(flatten)]
    pub page: PageFlags,
    #[command(flatten)]
    pub sequence: SequenceFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Where to write, or - for standard output [default: NAME.svg]
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// The folder for several drawings or frames
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out_dir: Option<PathBuf>,
    /// svg, png, pdf, dxf or json [default: by extension]
    #[arg(long, value_parser = values::formats(), ignore_case = true, hide_possible_values = true)]
    pub format: Option<Format>,
    /// No notes or progress
    #[arg(short, long)]
    pub quiet: bool,
    /// Fail on a blank page or frame, or on skipped input
    #[arg(long)]
    pub strict: bool,
    /// Write nothing; fail if an output is missing or would change
    #[arg(long)]
    pub check: bool,
    /// Report the time and counts of each stage
    #[arg(long)]
    pub stats: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneFlags {
    /// A further model in the same scene; repeatable
    #[arg(long, value_name = "FILE", value_parser = values::added(), value_hint = ValueHint::FilePath)]
    pub add: Vec<PathBuf>,
    /// A scene of the file [default: its own, else the first]
    #[arg(long, value_name = "NAME|N")]
    pub scene: Option<String>,
    /// Only these nodes and their descendants; repeatable
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Leave out these nodes and their descendants; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Nodes or materials that hide nothing and cast no shadow
    #[arg(long, value_name = "GLOB")]
    pub see_through: Vec<String>,
    /// Nodes or materials that stay opaque, though glass or cut out
    #[arg(long, value_name = "GLOB")]
    pub solid: Vec<String>,
    /// The animation to pose by [default: the rest pose]
    #[arg(long, value_name = "NAME|N")]
    pub animation: Option<String>,
    /// The instant of the animation, in seconds
    #[arg(long, value_name = "S", value_parser = values::number, allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// The file's unit: m, cm, mm, in or ft [default: its own; STL mm, else m]
    #[arg(long, value_name = "UNIT")]
    #[arg(value_parser = values::choice(values::UNITS), ignore_case = true, hide_possible_values = true)]
    pub units: Option<Units>,
    /// The file's axis that points up [default: z for STL and 3MF, else y]
    #[arg(long, value_name = "y|z")]
    #[arg(value_parser = values::choice(&[("y", UpAxis::Y), ("z", UpAxis::Z)]), ignore_case = true, hide_possible_values = true)]
    pub up_axis: Option<UpAxis>,
    /// Read buffers and images only below it [default: the model's folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub asset_root: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Drafting")]
pub struct DraftingFlags {
    /// Cut open at x, y=AT or X,Y,Z,NX,NY,NZ; twice, cut out a corner
    #[arg(long, value_name = "PLANE", value_parser = values::plane, allow_hyphen_values = true)]
    pub section: Vec<Plane>,
    /// Nodes that a section leaves whole; repeatable
    #[arg(long, value_name = "GLOB", requires = "section")]
    pub uncut: Vec<String>,
    /// On a sheet, each plane is a section of its own: A-A, B-B
    #[arg(long, requires = "section", requires = "views")]
    pub separate_sections: bool,
    /// On a sheet, an enlarged view of this place; repeatable
    #[arg(long, value_name = "X,Y,Z,RADIUS")]
    #[arg(value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    pub detail: Vec<[f64; 4]>,
    /// Move parts apart; at 1 they are all clear of each other
    #[arg(long, value_name = "F", value_parser = values::number, allow_hyphen_values = true)]
    pub explode: Option<f64>,
    /// Several views on one sheet, such as front,top,right,iso
    #[arg(long, value_name = "LIST", value_delimiter = ',', group = "viewpoint")]
    #[arg(conflicts_with_all = ["animate", "turntable", "fly_to", "frames"])]
    #[arg(value_parser = values::choice(values::SIDES), ignore_case = true, hide_possible_values = true)]
    pub views: Vec<Side>,
    /// Arrange them in third (default) or first angle
    #[arg(long, value_name = "ANGLE")]
    #[arg(value_parser = values::choice(values::PROJECTIONS), ignore_case = true, hide_possible_values = true)]
    pub projection: Option<Projection>,
    /// The name in the title block [default: the file's]
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraFlags {
    /// A camera of the file [default: the first, else a fitted view]
    #[arg(long, value_name = "NAME|N", group = "viewpoint")]
    pub camera: Option<String>,
    /// Orthographic: front, back, left, right, top, bottom or iso
    #[arg(long, value_name = "SIDE", group = "viewpoint")]
    #[arg(value_parser = values::choice(values::SIDES), ignore_case = true, hide_possible_values = true)]
    pub view: Option<Side>,
    /// Fit the model, seen from this azimuth and elevation
    #[arg(long, value_name = "AZ,EL", group = "viewpoint")]
    #[arg(value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    pub orbit: Option<[f64; 2]>,
    /// Look from this point
    #[arg(long, value_name = "X,Y,Z", group = "viewpoint")]
    #[arg(value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    pub eye: Option<[f64; 3]>,
    /// Look at this point, or follow this node
    #[arg(long, value_name = "X,Y,Z|NODE", value_parser = values::target, allow_hyphen_values = true)]
    pub target: Option<Target>,
    /// The direction that points up the page [default: the up axis]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    pub up: Option<[f64; 3]>,
    /// Vertical field of view [default: the camera's, else 30]
    #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
    pub fov: Option<f64>,
    /// Parallel projection
    #[arg(long)]
    pub ortho: bool,
    /// True scale, such as 1:50, for an orthographic view on paper or in DXF
    #[arg(long, value_name = "A:B", value_parser = values::ratio)]
    pub scale: Option<f64>,
    /// Enlarge the picture once it is fitted
    #[arg(long, value_name = "F", value_parser = values::number, allow_hyphen_values = true)]
    pub zoom: Option<f64>,
    /// Move the picture right and up, by shares of the page
    #[arg(long, value_name = "X,Y", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    pub shift: Option<[f64; 2]>,
    /// Keep verticals vertical: two-point perspective
    #[arg(long)]
    pub upright: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Light")]
pub struct LightFlags {
    /// A light of the file [default: the first sun, else the first]
    #[arg(long, value_name = "NAME|N", group = "source")]
    pub light: Option<String>,
    /// A sun at this azimuth and elevation instead
    #[arg(long, value_name = "AZ,EL", group = "source")]
    #[arg(value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    pub sun: Option<[f64; 2]>,
    /// A point light here instead
    #[arg(long, value_name = "X,Y,Z", group = "source")]
    #[arg(value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    pub lamp: Option<[f64; 3]>,
    /// An endless plane under the model, to take its shadow
    #[arg(long)]
    pub ground: bool,
    /// Light follows the normals (smooth, the default) or facets (flat)
    #[arg(long, value_name = "MODE")]
    #[arg(value_parser = values::choice(Shading::NAMED), ignore_case = true, hide_possible_values = true)]
    pub shading: Option<Shading>,
    /// Shade fill, tone and highlight from another direction
    #[arg(long, value_name = "AZ,EL", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    pub tone_sun: Option<[f64; 2]>,
    /// Lighten engraving, stipple and manga by -8 to 8 stops [default: 0]
    #[arg(long, value_name = "F", value_parser = values::stops, allow_hyphen_values = true)]
    pub exposure: Option<f64>,
    /// For cast: ignore nearer casters [default: 2% of each caster's size]
    #[arg(long, value_name = "D", value_parser = values::number, allow_hyphen_values = true)]
    pub shadow_bias: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Lines")]
pub struct LineFlags {
    /// The layers to draw [default: the style's]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::layer)]
    pub layers: Vec<Layer>,
    /// Add layers
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::layer)]
    pub with: Vec<Layer>,
    /// Drop layers
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = values::layer)]
    pub without: Vec<Layer>,
    /// By light: all (default), lit, shaded, enclosed or split
    #[arg(long, value_name = "MODE")]
    #[arg(value_parser = values::choice(Lighting::NAMED), ignore_case = true, hide_possible_values = true)]
    pub lighting: Option<Lighting>,
    /// Outline each object (default) or the whole scene
    #[arg(long = "silhouette", value_name = "object|scene")]
    #[arg(value_parser = values::choice(&[("object", false), ("scene", true)]), ignore_case = true, hide_possible_values = true)]
    pub whole_scene: Option<bool>,
    /// These nodes share one outline; repeatable
    #[arg(long, value_name = "GLOBS", value_parser = values::globs)]
    pub silhouette_group: Vec<Globs>,
    /// Drop the silhouette and keep the lines inside it
    #[arg(long)]
    pub inner_only: bool,
    /// Draw the mesh's own lines, with nothing rounded or tidied
    #[arg(long)]
    pub exact: bool,
    /// Keep the mesh's facets: round no surface
    #[arg(long)]
    pub faceted: bool,
    /// Which seams to draw: all, objects (default) or none
    #[arg(long, value_name = "WHICH", conflicts_with = "exact")]
    #[arg(value_parser = values::choice(Seams::NAMED), ignore_case = true, hide_possible_values = true)]
    pub seams: Option<Seams>,
    /// Sharper edges are creases, whatever their faces [default with --exact: 40]
    #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
    pub crease_angle: Option<f64>,
    /// Hatch along the page, the form, or slices through it
    #[arg(long, value_name = "page|form|slices")]
    #[arg(value_parser = values::choice(lineart::HatchFollows::NAMED), ignore_case = true, hide_possible_values = true)]
    pub hatch: Option<lineart::HatchFollows>,
    /// The distance between hatch lines
    #[arg(long, value_name = "LEN", value_parser = values::positive_length)]
    pub hatch_spacing: Option<Length>,
    /// Their direction, anticlockwise from the horizontal
    #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
    pub hatch_angle: Option<f64>,
    /// Levels of tone in the hatching, from 1 to 8
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    pub hatch_levels: Option<u8>,
}

#[derive(Args)]
#[command(next_help_heading = "Page")]
pub struct PageFlags {
    /// 1600x1200, 297x210mm, a4, a4-landscape, letter [default: 1600 px]
    #[arg(long)]
    pub size: Option<PageSize>,
    /// Blank space round the picture [default: 0 in pixels, 10mm on paper]
    #[arg(long, value_name = "LEN")]
    pub margin: Option<Length>,
    /// Cut off a model that --scale makes larger than the page
    #[arg(long)]
    pub crop: bool,
    /// For a PNG of a paper size [default: 300]
    #[arg(long, value_name = "N", value_parser = values::number)]
    pub dpi: Option<f64>,
    /// ink (default), technical, plotter, sketch, toon, engraving, stipple, manga, drafting or FILE.toml
    #[arg(long)]
    pub style: Option<PathBuf>,
    /// A TrueType or OpenType font, for letters that the built-in one lacks
    #[arg(long, value_name = "FILE")]
    pub font: Option<PathBuf>,
    /// The contour's width; the other lines follow in proportion
    #[arg(long, value_name = "LEN", value_parser = values::positive_length)]
    pub line_width: Option<Length>,
    /// Draw once the lines that this pen cannot tell apart
    #[arg(long, value_name = "LEN", value_parser = values::positive_length)]
    pub pen_width: Option<Length>,
    /// The beam's width, such as 0.2mm: closed cuts move by half of it into the waste
    #[arg(long, value_name = "LEN", value_parser = values::length_and_unit)]
    pub kerf: Option<(Length, bool)>,
    /// One colour for all lines, such as navy or '#1a2b3c'
    #[arg(long, value_name = "C")]
    pub color: Option<Color>,
    /// The paper's colour
    #[arg(long, value_name = "C")]
    pub background: Option<Color>,
    /// With object, each layer nests a named group for each object
    #[arg(long = "group-by", value_name = "layer|object")]
    #[arg(value_parser = values::choice(&[("layer", false), ("object", true)]), ignore_case = true, hide_possible_values = true)]
    pub group_by_object: Option<bool>,
    /// Arcs and Béziers in SVG and PDF, for far fewer nodes
    #[arg(long)]
    pub curves: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Sequence (files are numbered NAME-0001.svg and on)")]
pub struct SequenceFlags {
    /// Play the animation
    #[arg(long)]
    pub animate: bool,
    /// Circle the model in N frames
    #[arg(long, value_name = "N", conflicts_with_all = ["fly_to", "duration"])]
    pub turntable: Option<u32>,
    /// Move to this camera of the file
    #[arg(long, value_name = "CAMERA")]
    pub fly_to: Option<String>,
    /// Frames a second [default: 24]
    #[arg(long, value_name = "N", value_parser = values::number)]
    pub fps: Option<f64>,
    /// In seconds [default: the animation's, else 2]
    #[arg(long, value_name = "S", value_parser = values::number)]
    pub duration: Option<f64>,
    /// Only these frames, ends included; alone, it implies --animate
    #[arg(long, value_name = "A..B", value_parser = values::frames)]
    pub frames: Option<RangeInclusive<u32>>,
}

/// Whether a flag of `render` has no say in one drawing, but in how many are written and where.
#[cfg(feature = "preview")]
pub fn is_unused_in_preview(flag: &clap::Arg) -> bool {
    let heading = flag.get_help_heading().unwrap_or_default();
    heading == "Output" || heading.starts_with("Sequence") || flag.get_long() == Some("inputs")
}

/// Fits the help of `render`'s flags to `preview`.
#[cfg(feature = "preview")]
fn for_preview(flag: clap::Arg) -> clap::Arg {
    if flag.is_positional() {
        return flag
            .value_name("MODEL")
            .action(clap::ArgAction::Set)
            .num_args(1)
            .help("A glTF, STL, OBJ, 3MF or PLY file");
    }
    if flag.get_long() == Some("format") {
        return flag.help(
            "What the page starts with, and saves: svg, png, pdf, dxf or json [default: svg]",
        );
    }
    let hidden = flag.is_hide_set() || is_unused_in_preview(&flag);
    flag.hide(hidden)
}
