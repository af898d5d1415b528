//! One-time codes, as RFC 6238 makes them.

use std::time::Duration;

use totp_rs::{Builder, Secret, Totp};

use crate::util::now_ms;

/// A code that has less time left than this might not reach the server in time.
const SHORTEST_LIFE_MS: u64 = 3000;
/// Sites hand out shorter seeds than the standard's 16 bytes.
const SHORTEST_SEED_BYTES: usize = 10;
const LONGEST_STEP_SECONDS: u64 = 3600;

/// From a seed in base32, however it is grouped, or from an `otpauth:` address.
pub fn parse(text: &str) -> Result<Totp, String> {
    let totp = match text.trim() {
        address if address.starts_with("otpauth:") => Totp::from_url_unchecked(address).ok(),
        seed => {
            let seed = Secret::try_from_base32(seed.replace([' ', '-', '='], "").to_uppercase());
            seed.ok().map(|seed| Builder::new().with_secret(seed).build_noncompliant())
        }
    };
    let is_usable = |totp: &Totp| {
        totp.secret().as_bytes().len() >= SHORTEST_SEED_BYTES
            && (6..=8).contains(&totp.digits())
            && (1..=LONGEST_STEP_SECONDS).contains(&totp.step())
    };
    // The library's own errors quote the seed.
    totp.filter(is_usable)
        .ok_or_else(|| "is neither a seed of at least 16 letters and digits, nor an otpauth://totp address".into())
}

/// Some password managers give the code itself.
pub async fn current_code(text: &str) -> Result<String, String> {
    if (6..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(text.to_owned());
    }
    let totp = parse(text)?;
    let now_ms = now_ms();
    let wait_ms = wait_ms(&totp, now_ms);
    tokio::time::sleep(Duration::from_millis(wait_ms)).await;
    Ok(totp.generate((now_ms + wait_ms) / 1000).to_string())
}

fn wait_ms(totp: &Totp, now_ms: u64) -> u64 {
    let left_ms = totp.next_step(now_ms / 1000) * 1000 - now_ms;
    if left_ms < SHORTEST_LIFE_MS { left_ms } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seed of RFC 6238's examples.
    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn every_way_to_write_a_seed_gives_the_standards_code() {
        for (text, code) in [
            (SEED, "081804"),
            (" gezd gnbv gy3t qojq gezd gnbv gy3t qojq ", "081804"),
            (&format!("otpauth://totp/Shop:ann%40shop.test?secret={SEED}&issuer=Shop&digits=8"), "07081804"),
        ] {
            assert_eq!(parse(text).unwrap().generate(1_111_111_109).to_string(), code);
        }
    }

    #[test]
    fn what_is_no_seed_is_refused_and_not_quoted() {
        let with = |more| format!("otpauth://totp/a?secret={SEED}&{more}");
        for text in ["hunter", "123456", "otpauth://totp/a", &with("period=0"), &with("digits=99")] {
            assert!(parse(text).is_err_and(|why| !why.contains(text)), "{text}");
        }
    }

    #[test]
    fn a_code_that_is_about_to_run_out_is_passed_over() {
        assert_eq!([0, 27_000, 29_200].map(|now_ms| wait_ms(&parse(SEED).unwrap(), now_ms)), [0, 0, 800]);
    }
}
