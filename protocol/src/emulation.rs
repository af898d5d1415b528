//! What `emulate` takes.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::shorten;

const SIDES: std::ops::RangeInclusive<u32> = 100..=4000;
const SCALES: std::ops::RangeInclusive<f64> = 0.5..=4.0;

// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Emulation {
    /// The viewport in CSS pixels, such as 375x667
    pub size: Option<Size>,
    /// Device pixels for each of those
    pub scale: Option<f64>,
    /// A phone's layout, touch screen and user agent
    pub mobile: Option<bool>,
    pub scheme: Option<Scheme>,
    /// Such as de-DE
    pub locale: Option<String>,
    /// Such as Europe/Berlin
    pub timezone: Option<String>,
    /// Latitude and longitude, such as 52.52,13.40
    pub location: Option<Location>,
    pub offline: Option<bool>,
    /// End all of it first
    #[serde(default)]
    pub reset: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr, JsonSchema)]
#[schemars(with = "String")]
pub struct Location {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scheme {
    Light,
    Dark,
}

impl Emulation {
    /// As an argument, it changes nothing. As a tab's state, nothing is emulated.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A tab's state after `wanted`.
    pub fn with(&self, wanted: &Self) -> Self {
        let before = if wanted.reset { Self::default() } else { self.clone() };
        Self {
            size: wanted.size.or(before.size),
            scale: wanted.scale.or(before.scale),
            mobile: wanted.mobile.or(before.mobile).filter(|on| *on),
            scheme: wanted.scheme.or(before.scheme),
            locale: wanted.locale.as_ref().map(|locale| locale.trim().replace('_', "-")).or(before.locale),
            timezone: wanted.timezone.as_ref().map(|zone| zone.trim().replace(' ', "_")).or(before.timezone),
            location: wanted.location.or(before.location),
            offline: wanted.offline.or(before.offline).filter(|on| *on),
            reset: false,
        }
    }

    pub fn is_mobile(&self) -> bool {
        self.mobile == Some(true)
    }

    pub fn is_offline(&self) -> bool {
        self.offline == Some(true)
    }

    pub fn validate(&self) -> Result<(), String> {
        if self.scale.is_some_and(|scale| !SCALES.contains(&scale)) {
            return Err(format!("`scale` is from {} to {}", SCALES.start(), SCALES.end()));
        }
        match &self.locale {
            Some(locale) if !is_locale(locale.trim()) => {
                Err(format!("`locale` is a language tag, such as de or de-DE, not {:?}", shorten(locale, 40)))
            }
            _ => Ok(()),
        }
    }
}

fn is_locale(text: &str) -> bool {
    let mut parts = text.split(['-', '_']);
    let is_part =
        |part: &str, longest| (2..=longest).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    text.len() <= 35 && parts.next().is_some_and(|language| is_part(language, 3)) && parts.all(|part| is_part(part, 8))
}

fn pair<T: FromStr>(text: &str, between: &[char]) -> Option<(T, T)> {
    let (first, second) = text.trim().split_once(between).or_else(|| text.trim().split_once(' '))?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = pair(&text.replace("px", ""), &['x', 'X', '×', '*', ',']);
        let sides = sides.filter(|(width, height)| SIDES.contains(width) && SIDES.contains(height));
        sides.map(|(width, height)| Self { width, height }).ok_or_else(|| {
            let (least, most, text) = (SIDES.start(), SIDES.end(), shorten(text, 40));
            format!("`size` is a width and a height from {least} to {most}, such as 375x667, not {text:?}")
        })
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let degrees =
            pair(text, &[',', ';']).filter(|(north, east): &(f64, f64)| north.abs() <= 90.0 && east.abs() <= 180.0);
        degrees.map(|(latitude, longitude)| Self { latitude, longitude }).ok_or_else(|| {
            format!("`location` is a latitude and a longitude, such as 52.52,13.40, not {:?}", shorten(text, 40))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.latitude, self.longitude)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_locations_as_people_write_them() {
        for text in ["375x667", " 375 × 667", "375px X 667px", "375,667", "375 667"] {
            assert_eq!(text.parse(), Ok(Size { width: 375, height: 667 }), "{text}");
        }
        assert_eq!("-33.9, 151.2".parse(), Ok(Location { latitude: -33.9, longitude: 151.2 }));
        assert!(["375", "0x0", "99999x600"].iter().all(|text| text.parse::<Size>().is_err()));
        assert!(["Paris", "91,0", "NaN,0"].iter().all(|text| text.parse::<Location>().is_err()));
    }

    #[test]
    fn settings_add_up_until_a_reset() {
        let dark = Emulation { scheme: Some(Scheme::Dark), ..Emulation::default() };
        let offline = |on| Emulation { offline: Some(on), ..Emulation::default() };
        assert_eq!(dark.with(&offline(true)).with(&offline(false)), dark);
        assert_eq!(dark.with(&Emulation { reset: true, ..offline(true) }), offline(true));
    }
}
