//! Printing a page.

use serde::Deserialize;

use crate::chrome::method::{Cdp, methods};

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    free "Page.printToPDF" PrintToPdf { print_background: bool, #[serde(rename = "preferCSSPageSize")] prefer_css_page_size: bool } -> Printed;
}

impl PrintToPdf {
    pub const AS_STYLED: Self = Self { print_background: true, prefer_css_page_size: true };
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Printed {
    /// In base64.
    pub data: String,
}
