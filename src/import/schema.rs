//! The parts of glTF's JSON that a drawing depends on.
//!
//! The `gltf` crate's document refuses `3.0` for `3` and faults in parts that we never use, and
//! does not know Draco, meshopt, instancing, visibility or animation pointers.

use serde::Deserialize;

use super::values::{Attributes, Lenient, Whole};

/// How a sampler wraps; otherwise it repeats.
pub const NEAREST: usize = 9728;
pub const CLAMP_TO_EDGE: usize = 33071;
pub const MIRRORED_REPEAT: usize = 33648;

/// Declares structs whose missing fields take their defaults.
macro_rules! optional_fields {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$note])* pub $field: $kind,)* }
    )*};
}

optional_fields! {
    struct Document {
        asset: Option<Asset>,
        extensions_required: Vec<String>,
        scene: Option<Whole>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        cameras: Vec<Camera>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Lenient<Material>>,
        textures: Lenient<Vec<Lenient<Texture>>>,
        samplers: Lenient<Vec<Lenient<Sampler>>>,
        images: Lenient<Vec<Lenient<Image>>>,
        extensions: Option<DocumentExtensions>,
    }

    struct Asset {
        version: serde_json::Value,
        min_version: serde_json::Value,
    }

    struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Lights,
    }

    struct Lights {
        lights: Vec<Light>,
    }

    struct Light {
        name: Option<String>,
        r#type: String,
        spot: Option<Spot>,
        color: Lenient<Option<[f64; 3]>>,
        intensity: Lenient<Option<f64>>,
        range: Lenient<Option<f64>>,
    }

    struct Spot {
        outer_cone_angle: Option<f64>,
    }

    struct Scene {
        name: Option<String>,
        nodes: Vec<Whole>,
    }

    struct Node {
        name: Option<String>,
        children: Vec<Whole>,
        mesh: Option<Whole>,
        skin: Option<Whole>,
        camera: Option<Whole>,
        matrix: Option<Box<[f64; 16]>>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Box<[f64]>>,
        extensions: Option<Box<NodeExtensions>>,
    }

    struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: NodeLight,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
    }

    struct NodeLight {
        light: Option<Whole>,
    }

    struct Visibility {
        visible: Option<bool>,
    }

    struct Instancing {
        attributes: std::collections::BTreeMap<String, Whole>,
    }

    struct Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Option<Box<[f64]>>,
    }

    struct Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Vec<Attributes>,
        extensions: Option<Box<PrimitiveExtensions>>,
    }

    struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }

    struct Skin {
        joints: Vec<Whole>,
        inverse_bind_matrices: Option<Whole>,
    }

    struct Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<Keyframes>,
    }

    struct Channel {
        sampler: Whole,
        target: Target,
    }

    struct Target {
        node: Option<Whole>,
        path: String,
        extensions: Option<TargetExtensions>,
    }

    struct TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")]
        animation: Pointer,
    }

    struct Pointer {
        pointer: String,
    }

    struct Camera {
        name: Option<String>,
        r#type: String,
        perspective: Option<Projection>,
        orthographic: Option<Projection>,
    }

    #[derive(Clone, Copy)]
    struct Projection {
        yfov: Option<f64>,
        aspect_ratio: Option<f64>,
        xmag: Option<f64>,
        ymag: Option<f64>,
        znear: Option<f64>,
        zfar: Option<f64>,
    }

    struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression")]
        ext_meshopt: Option<Meshopt>,
        #[serde(rename = "KHR_meshopt_compression")]
        khr_meshopt: Option<Meshopt>,
    }

    struct Buffer {
        uri: Option<String>,
        byte_length: Whole,
    }

    struct Material {
        name: Lenient<String>,
        alpha_mode: Lenient<Option<String>>,
        double_sided: Lenient<bool>,
        alpha_cutoff: Lenient<Option<f32>>,
        emissive_factor: Lenient<Vec<f32>>,
        emissive_texture: Lenient<Option<TextureUse>>,
        normal_texture: Lenient<Option<TextureUse>>,
        pbr_metallic_roughness: Lenient<BaseColor>,
        extensions: Lenient<MaterialExtensions>,
    }

    struct MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Lenient<Option<BaseColor>>,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Lenient<Transmission>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emission: Lenient<Emission>,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
    }

    struct BaseColor {
        #[serde(rename = "baseColorFactor", alias = "diffuseFactor")]
        factor: Lenient<Vec<f32>>,
        #[serde(rename = "baseColorTexture", alias = "diffuseTexture")]
        texture: Lenient<Option<TextureUse>>,
        metallic_factor: Lenient<Option<f32>>,
        roughness_factor: Lenient<Option<f32>>,
        metallic_roughness_texture: Lenient<Option<TextureUse>>,
        specular_factor: Lenient<Vec<f32>>,
        specular_glossiness_texture: Lenient<Option<TextureUse>>,
    }

    struct Emission {
        emissive_strength: Option<f32>,
    }

    struct Transmission {
        transmission_factor: f32,
        transmission_texture: Lenient<Option<TextureUse>>,
    }

    struct TextureUse {
        index: Option<Whole>,
        tex_coord: Whole,
        scale: Option<f32>,
        extensions: TextureUseExtensions,
    }

    struct TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }

    struct TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<Whole>,
    }

    struct Texture {
        source: Option<Whole>,
        sampler: Option<Whole>,
        // Each image format beyond PNG and JPEG has an extension of this one shape.
        extensions: std::collections::BTreeMap<String, Lenient<TextureSource>>,
    }

    struct TextureSource {
        source: Option<Whole>,
    }

    struct Sampler {
        mag_filter: Whole,
        wrap_s: Whole,
        wrap_t: Whole,
    }

    struct Image {
        name: Lenient<String>,
        uri: Option<String>,
        buffer_view: Option<Whole>,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    pub r#type: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// For the indices only.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    pub extensions: Option<Box<ViewExtensions>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Whole,
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Keyframes {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<String>,
}

impl Document {
    pub fn lights(&self) -> &[Light] {
        let extensions = self.extensions.as_ref();
        extensions.map_or(&[], |all| &all.punctual.lights)
    }
}

impl Primitive {
    pub fn draco(&self) -> Option<&Draco> {
        self.extensions.as_ref()?.draco.as_ref()
    }
}

impl View {
    pub fn meshopt(&self) -> Option<&Meshopt> {
        let all = self.extensions.as_ref()?;
        all.khr_meshopt.as_ref().or(all.ext_meshopt.as_ref())
    }
}
