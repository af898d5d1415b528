//! Showing a tab as another device or place would. Made from nothing, each command ends its own effect.

use protocol::emulation::Emulation;
use serde::Serialize;

use crate::chrome::method::{Cdp, Unused, methods};

methods! {
    receiver: Cdp;
    checked_as: Schema, by schemars::JsonSchema;

    // They are free because each new session needs them again. Choosing what to emulate takes a permit.
    free "Emulation.setDeviceMetricsOverride" SetScreen { width: u32, height: u32, device_scale_factor: f64, mobile: bool } -> Unused;
    free "Emulation.clearDeviceMetricsOverride" ClearScreen {} -> Unused;
    free "Emulation.setTouchEmulationEnabled" SetTouch { enabled: bool, max_touch_points: u8 } -> Unused;
    free "Emulation.setEmulatedMedia" SetMedia { features: Vec<MediaFeature> } -> Unused;
    free "Emulation.setLocaleOverride" SetLocale { locale: String } -> Unused;
    free "Emulation.setTimezoneOverride" SetTimezone { timezone_id: String } -> Unused;
    free "Emulation.setUserAgentOverride" SetUserAgent {
        user_agent: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        accept_language: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        user_agent_metadata: Option<UserAgentHints>,
    } -> Unused;
    free "Network.emulateNetworkConditions" SetConnection {
        offline: bool,
        latency: f64,
        download_throughput: f64,
        upload_throughput: f64,
    } -> Unused;
}

/// For `mobile` without a size.
const PHONE: (u32, u32) = (390, 844);

impl SetScreen {
    /// A zero leaves that measure as the window has it.
    pub fn of(state: &Emulation) -> Option<Self> {
        let size = state.size.map(|size| (size.width, size.height)).or(state.is_mobile().then_some(PHONE));
        if size.is_none() && state.scale.is_none() {
            return None;
        }
        let (width, height) = size.unwrap_or_default();
        Some(Self { width, height, device_scale_factor: state.scale.unwrap_or(0.0), mobile: state.is_mobile() })
    }
}

impl SetTouch {
    pub fn of(state: &Emulation) -> Self {
        Self { enabled: state.is_mobile(), max_touch_points: 5 }
    }
}

impl SetMedia {
    pub fn of(state: &Emulation) -> Self {
        let value = state.scheme.map_or("", <&str>::from);
        Self { features: vec![MediaFeature { name: "prefers-color-scheme", value }] }
    }
}

impl SetLocale {
    pub fn of(state: &Emulation) -> Self {
        Self { locale: state.locale.clone().unwrap_or_default() }
    }
}

impl SetTimezone {
    pub fn of(state: &Emulation) -> Self {
        Self { timezone_id: state.timezone.clone().unwrap_or_default() }
    }
}

impl SetUserAgent {
    /// A phone's is that of Chrome on Android, in this browser's major `version`.
    pub fn of(state: &Emulation, version: &str) -> Self {
        let accept_language = state.locale.clone();
        if !state.is_mobile() {
            return Self { user_agent: String::new(), accept_language, user_agent_metadata: None };
        }
        let user_agent = format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Mobile Safari/537.36"
        );
        let hints =
            UserAgentHints { platform: "Android", platform_version: "10", architecture: "", model: "K", mobile: true };
        Self { user_agent, accept_language, user_agent_metadata: Some(hints) }
    }
}

impl SetConnection {
    pub fn of(state: &Emulation) -> Self {
        Self { offline: state.is_offline(), latency: 0.0, download_throughput: -1.0, upload_throughput: -1.0 }
    }
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct MediaFeature {
    name: &'static str,
    value: &'static str,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct UserAgentHints {
    platform: &'static str,
    platform_version: &'static str,
    architecture: &'static str,
    model: &'static str,
    mobile: bool,
}
