//! Seeded property tests for what is read from outside.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tabwarden_protocol::address::Address;
use tabwarden_protocol::keys::Keys;
use tabwarden_protocol::site::Site;
use tabwarden_protocol::target::{Query, Target};

const HOST: &str = "[a-v]{1,8}(\\.[a-v]{2,6}){1,3}";

fn covers(rule: &str, address: &str) -> bool {
    let site = address.parse().ok().and_then(|url| Site::of(&url));
    rule.parse::<Site>().is_ok_and(|rule| site.is_some_and(|site| rule.covers(&site)))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn no_spelling_of_a_host_escapes_its_rule(
        host in HOST, user in "([a-z.]{1,9}(:[a-z]{1,4})?@)?", under in "(www\\.|[a-z]{1,5}\\.){0,2}",
        end in "\\.?(:[1-9][0-9]{1,3})?", upper: bool, dot in "[.。]",
    ) {
        let spelled = if upper { host.to_uppercase() } else { host.replace('.', &dot) };
        let address = format!("https://{user}{under}{spelled}{end}/");
        prop_assert!(covers(&host, &address), "{address}");
    }

    #[test]
    fn a_rule_covers_no_parent_or_look_alike(host in HOST, extra in "[a-v]{1,5}") {
        for other in [format!("{extra}{host}"), format!("{host}.{extra}xx"), format!("{host}@{extra}.zz"), format!("{extra}.zz/{host}")] {
            prop_assert!(!covers(&host, &format!("https://{other}")), "{other}");
        }
        let (child, parent) = (format!("{extra}.{host}"), format!("https://{host}"));
        prop_assert!(!covers(&child, &parent));
    }

    #[test]
    fn every_form_of_a_numeric_address_is_one_site(number: u32) {
        let dotted = std::net::Ipv4Addr::from(number).to_string();
        for form in [format!("{number}"), format!("{number:#x}"), format!("0{number:o}"), format!("[::ffff:{dotted}]")] {
            prop_assert!(covers(&dotted, &format!("http://{form}/")), "{form}");
        }
    }

    #[test]
    fn any_text_survives_in_a_locator(text in ".{0,30}( >> nth=1)?", nth: Option<i32>, kind in 0..4) {
        let plain = || Query::Plain { text: format!("e{text}"), exact: text.len() % 2 == 0 };
        let query = match kind {
            0 => Query::Role { role: "button".into(), exact: text.len() % 2 == 0, name: Some(text) },
            1 => Query::Text { text, exact: true },
            2 => plain(),
            _ => Query::In { text: format!("{text}>>"), column: None, exact: text.len() % 3 == 0, inner: Box::new(plain()) },
        };
        let target = Target::Locator { query, nth };
        prop_assert_eq!(target.to_string().parse(), Ok(target));
    }

    #[test]
    fn what_parses_reads_the_same_once_written(text in "(css=|text=|role=|in=a>>|e|@e|ctrl\\+)?[ -~é😀]{0,12}") {
        if let Ok(target) = text.parse::<Target>() {
            prop_assert_eq!(target.to_string().parse(), Ok(target));
        }
        if let Ok(address) = text.parse::<Address>() {
            prop_assert_eq!(address.to_string().parse(), Ok(address));
        }
        if let Ok(keys) = text.parse::<Keys>() {
            prop_assert_eq!(keys.to_string().parse::<Keys>().map(|again| again.0.len()), Ok(keys.0.len()));
        }
    }
}
