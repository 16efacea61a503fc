//! PNG and PDF, both from the SVG, so that all three show the same picture.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};
use svg2pdf::{ConversionOptions, PageOptions};

use super::look::DPI;
use super::{Chart, font};
use crate::Result;

/// A PNG has 384 dots to the inch, over the 300 that journals ask for.
const PNG_ZOOM: u32 = 4;

impl Chart {
    /// The figure as PNG.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let tree = self.tree()?;
        let size = tree.size().to_int_size();
        let zoom = PNG_ZOOM as f32;
        let mut pixels = Pixmap::new(size.width() * PNG_ZOOM, size.height() * PNG_ZOOM)
            .ok_or("the figure is too large for a PNG")?;
        resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());
        pixels.encode_png().map_err(|error| error.to_string())
    }

    /// The figure as PDF, with its font embedded.
    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        svg2pdf::to_pdf(
            &self.tree()?,
            ConversionOptions::default(),
            PageOptions { dpi: DPI as f32 },
        )
        .map_err(|error| error.to_string())
    }

    fn tree(&self) -> Result<Tree> {
        let mut options = Options::default();
        options.fontdb_mut().load_font_data(font::data().into());
        Tree::from_str(&self.to_svg(), &options).map_err(|error| error.to_string())
    }
}
