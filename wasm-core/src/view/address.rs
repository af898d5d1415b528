//! An address as a reply shows it.

use protocol::shorten;
use protocol::site::Site;
use url::{Position, Url};

const CREDENTIAL_WORDS: &[&str] =
    &["auth", "code", "cred", "csrf", "jwt", "key", "otp", "pass", "pwd", "secret", "sess", "sid", "sig", "token"];

/// An address without user-info, or the values of parameters that look like credentials. Of fragments, it keeps only
/// those by which an app names its screens.
pub fn without_credentials(address: &str) -> String {
    let mut url = match Url::parse(address) {
        Ok(url) if url.has_host() => url,
        _ => return shorten(address, 60),
    };
    remove_user_info(&mut url);
    let route = url.fragment().filter(|fragment| fragment.starts_with('/') || fragment.starts_with("!/"));
    let route = route.map(|route| route.split('?').map(mask_credentials).collect::<Vec<_>>().join("?"));
    url.set_fragment(route.as_deref());
    let query = url.query().map(mask_credentials);
    url.set_query(query.as_deref());
    shorten(url.as_str(), 300)
}

pub fn have_one_origin(one: &str, other: &str) -> bool {
    matches!((Url::parse(one), Url::parse(other)), (Ok(one), Ok(other)) if one.origin() == other.origin())
}

/// Whether the address is of the page's site, or of one under it, such as its `api.`.
pub fn is_within_site(address: &str, page: &str) -> bool {
    let site_of = |address| Site::of(&Url::parse(address).ok()?);
    site_of(page).zip(site_of(address)).is_some_and(|(page, other)| page.covers(&other))
}

pub fn from_path_on(address: &str) -> String {
    Url::parse(address).map_or_else(|_| address.to_owned(), |url| shorten(&url[Position::BeforePath..], 120))
}

pub fn without_query(address: &str, path_alone: bool) -> String {
    let Ok(mut url) = Url::parse(address) else { return shorten(address, 60) };
    remove_user_info(&mut url);
    let start = if path_alone { Position::BeforePath } else { Position::BeforeScheme };
    // A session id may follow a semicolon.
    shorten(url[start..Position::AfterPath].split(';').next().unwrap_or_default(), 300)
}

pub fn remove_user_info(url: &mut Url) {
    // These fail only for an address that can't have user-info.
    let _ = url.set_username("");
    let _ = url.set_password(None);
}

fn mask_credentials(query: &str) -> String {
    query.split('&').map(mask_credential).collect::<Vec<_>>().join("&")
}

fn mask_credential(pair: &str) -> String {
    match pair.split_once('=') {
        Some((name, _)) if CREDENTIAL_WORDS.iter().any(|word| name.to_lowercase().contains(word)) => {
            format!("{name}=***")
        }
        _ => pair.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let shown = without_credentials("https://ann:pw@a.test/x?q=mug&access_token=abc&API_KEY=1#id_token=z");
        assert_eq!(shown, "https://a.test/x?q=mug&access_token=***&API_KEY=***");
        assert_eq!(
            without_credentials("https://a.test/#/runs/3?by=age&token=z"),
            "https://a.test/#/runs/3?by=age&token=***"
        );
    }
}
