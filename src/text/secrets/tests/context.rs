//! Credentials that show by the words or the layout around them, and their look-alikes that stay.

use serde_json::json;

use super::{ALPHANUMERIC, assert_masked, assert_unchanged, draw, mask, mask_json};

const HEX: &str = "9b2e41c07d5f83a6e1b40c9d72f5a836";
const FAKE_HEX: &str = "0x0x00x00x0x00x0x0x00x0x00x0x000";

/// It looks like a name, so only its place can show it.
#[track_caller]
fn assert_chosen_password_masked(templates: &[&str]) {
    assert_masked(templates, "Summer2031", "Xxxxxx0000");
}

#[test]
fn nearly_every_short_random_password_is_masked_near_a_credential_word() {
    let templates = [
        "log in as bob with @@ and look around",
        "@@ is the new password",
        "smtp.login('bob', '@@')",
    ];
    let with_signs = format!("{ALPHANUMERIC}!#*^");
    let mut rng = fastrand::Rng::with_seed(1);
    for template in templates {
        for (alphabet, at_least) in [(ALPHANUMERIC, 970), (&with_signs, 930)] {
            let mut masked = 0;
            for _ in 0..1000 {
                let password = draw(&mut rng, alphabet, 14);
                let shown = mask(&template.replace("@@", &password));
                masked += usize::from(!shown.contains(&password[3..11]));
            }
            assert!(masked >= at_least, "{masked} of 1000: {template}");
        }
    }
}

#[test]
fn names_and_paths_near_a_credential_word_stay() {
    assert_eq!(mask("login with maTo7kerWq4s"), "login with xxXx0xxxXx0x");
    assert_unchanged(&[
        "let key = Aes256GcmSiv::new(secret);",
        "the login form calls getElementById and XMLHttpRequest",
        "cat keys/maTo7kerWq4s/notes maTo7kerWq4s.txt",
        "login --as $maTo7kerWq4s",
        "curl -u admin https://maTo7kerWq4s.example.net/in",
    ]);
}

#[test]
fn a_sentence_that_gives_a_password_is_masked() {
    assert_chosen_password_masked(&["the password is @@.", "my API token is: \"@@\", thanks"]);
    assert_unchanged(&[
        "the password is required",
        "the secret is base64",
        "the password is $DB_PASSWORD",
        "if token is None:",
    ]);
}

#[test]
fn thirty_two_hex_digits_are_masked_only_near_a_credential_word() {
    let keys = [
        "the token for this site: @@",
        "commit it, and use this key for the api: @@",
    ];
    assert_masked(&keys, HEX, FAKE_HEX);
    let others = [
        "@@",
        "echo @@ | grep -f - sums",
        "md5: @@",
        "@@  release.tar",
        "ETag: \"@@\"",
        "accountId = \"@@\"",
        "tool --run-id @@",
        "rm -r build/@@ @@.json /tmp/@@",
        "curl https://@@.example.net/in",
    ];
    assert_masked(&others, HEX, HEX);
}

#[test]
fn longer_hexadecimal_is_masked_only_just_after_a_credential_word() {
    let (commit, fake) = (format!("{HEX}5c1d7e90"), format!("{FAKE_HEX}0x0x0x00"));
    assert_masked(&["use token @@ for it"], &commit, &fake);
    let others = [
        "@@",
        "the token refresh broke in @@",
        "git revert @@",
        "https://example.com/auth/keys/blob/@@",
    ];
    assert_masked(&others, &commit, &commit);
    assert_masked(&["the key for the api: @@@@"], HEX, FAKE_HEX);
    assert_masked(&["docker stop @@@@"], HEX, HEX);
}

#[test]
fn a_yaml_block_is_masked_and_a_pipe_to_a_command_is_not() {
    assert_chosen_password_masked(&["password: |\n  @@\n", "db:\r\n  secret: >-\r\n    @@\r\n"]);
    assert_unchanged(&[
        "echo password: |\n  reboot",
        "echo password: |\n  python3 up.py",
    ]);
}

#[test]
fn a_connection_string_and_a_pgpass_line_lose_only_the_password() {
    assert_chosen_password_masked(&[
        "dsn := \"bob:@@@tcp(db:3306)/shop\"",
        "bob:@@@unix(/run/mysql.sock)/shop",
        "db.example.com:5432:shop:bob:@@\n",
        "*:*:*:bob:@@",
    ]);
    assert_unchanged(&[
        "Sprintf(\"%s:%s@tcp(%s)/shop\", user, password, host)",
        "bob:${PASSWORD}@tcp(db)/shop",
        "db:5432:shop:bob:$PASSWORD",
        "src/main.rs:1204:17:error:mismatched",
    ]);
}

#[test]
fn a_tables_password_column_is_masked_to_the_tables_end() {
    assert_chosen_password_masked(&[
        "\nuser,password,team\r\nbob2031,@@,north2031\r\namy,\"@@\",south\r\n\r\na,north2031,b",
        "\nuser\tapi_token\nbob\t@@",
        "\n| User | Password |\n|---|---|\n| bob2031 | @@ |",
    ]);
    assert_unchanged(&[
        "echo | password\necho | python3",
        "user,password\nbob,$PASSWORD",
    ]);
    let file = json!({"content": "user,password\nbob,Summer2031"}).to_string();
    let masked = file.replace("Summer2031", "Xxxxxx0000");
    assert_eq!(mask_json(&file), Some(masked));
}

#[test]
fn a_password_among_a_programs_arguments_is_masked() {
    assert_chosen_password_masked(&[
        "htpasswd -bc users2031 bob @@ && ls",
        "htpasswd -nb bob '@@' > users",
        "sqlplus -s scott/@@@orcl",
        "smbclient //host/share -U bob%@@",
        "openssl enc -aes-256-cbc -k @@",
        "ssh-keygen -t ed25519 -N @@",
        "anytool -u bob -p @@ status",
    ]);
    assert_unchanged(&[
        "htpasswd -c users bob2031",
        "sqlplus / as sysdba",
        "sudo -u app mkdir -p release2024",
        "mysql -u root -p shop2024",
        "docker run -u app -p 8080:8080 image",
        "journalctl -u nginx -p warning",
    ]);
}
