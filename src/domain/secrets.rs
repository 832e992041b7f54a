//! Masks credentials in known formats. No list of formats is complete.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// Each format's one capture group is the secret part. What is outside it stays readable.
const FORMATS: [&str; 13] = [
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-[^-])+)",
    r"(?:AKIA|ASIA)([A-Z0-9]{16})",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|whsec_|dop_v1_|shpat_|AIza|ya29\.)([\w-]{16,})",
    r"\b(?:[srp]k_(?:live|test)_|xox[a-z]-|xapp-)([\w-]{8,})",
    r"\bsk-(?:ant-|proj-)?([\w-]{16,})",
    r"\bwity_([\w-]{16,})",
    r"\bSG\.([\w-]{16,}\.[\w-]{16,})",
    r"\beyJ([\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{16,})",
    r#"://[^\s:/@"']*:([^\s/@"'$][^\s/@"']*)@"#,
    r"(?i:bearer|authorization: *(?:basic|token)) +([\w.~+/=-]{8,})",
    r#"(?i:(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)\\?["']? *[=:] *\\?["']?|--(?:password|token|api-key) +["']?)([^\s"'$\\&;,<(){}\[\]]{6,})"#,
    r#"\bcurl [^\n|;]*?(?:-u|--user) +["']?[^\s:]+:([^\s"'$\\]+)"#,
];

static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    RegexBuilder::new(&FORMATS.join("|")).unicode(false).build().expect("the formats are valid")
});

/// Replaces each credential with a fake of the same shape: letters become `x` or `X`, digits `0`.
pub fn mask(text: &str) -> Cow<'_, str> {
    let masked = CREDENTIAL.replace_all(text.as_bytes(), |found: &Captures| {
        let whole = found.get_match();
        let mut bytes = whole.as_bytes().to_vec();
        for secret in found.iter().skip(1).flatten() {
            blank(&mut bytes[secret.start() - whole.start()..secret.end() - whole.start()]);
        }
        bytes
    });
    match masked {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

fn blank(secret: &mut [u8]) {
    for byte in secret {
        *byte = match *byte {
            b'0'..=b'9' => b'0',
            b'A'..=b'Z' => b'X',
            b'a'..=b'z' | 0x80.. => b'x',
            other => other,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn known_formats_lose_their_secret_and_keep_their_shape() {
        let secret = "Fake7Fake7Fake7Fake7";
        let templates = [
            "ghp_#",
            "sk-ant-#",
            "sk_live_#",
            "xoxb-#",
            "wity_#",
            "eyJ#.#.#",
            "psql postgres://app:#@db/x",
            "-H 'Authorization: Bearer #'",
            "AWS_SECRET_ACCESS_KEY=# aws s3 ls",
            "{\"api_key\": \"#\"}",
            "login --password #",
            "curl -s -u me:# host",
            "-----BEGIN RSA PRIVATE KEY-----\n#\n#",
        ];
        for template in templates {
            let text = template.replace('#', secret);
            assert_eq!(mask(&text), template.replace('#', "Xxxx0Xxxx0Xxxx0Xxxx0"));
        }
    }

    #[test]
    fn ordinary_commands_are_untouched() {
        for text in ["git push origin main", "TOKEN=$GITHUB_TOKEN make", "cat task-list-of-the-week.md"] {
            assert_eq!(mask(text), text);
        }
    }
}
