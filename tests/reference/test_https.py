"""Certificates as people make them for a server of their own, with the real openssl."""

import ssl

import pytest

from harness import BINARY, run
from standin import StandIn

SELF_SIGNED = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
)


@pytest.mark.parametrize(
    "is_ca, is_trusted, code, words",
    [
        (True, True, 3, "shows a CA certificate as its own (give it one made with basicConstraints=critical,CA:FALSE"),
        (False, False, 3, "name the CA's file in SSL_CERT_FILE"),
        (False, True, 0, "1 live"),
    ],
)
def test_a_bad_certificate_gets_advice_that_works(tmp_path, is_ca, is_trusted, code, words):
    constraint = f"basicConstraints=critical,CA:{'TRUE' if is_ca else 'FALSE'}"
    run(tmp_path, *SELF_SIGNED.split(), "-addext", constraint)
    (tmp_path / "c.csv").write_text("id,command,want\n1,ls,allow\n")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server = StandIn()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    trust = {"SSL_CERT_FILE": str(tmp_path / "cert.pem")} if is_trusted else {}
    with server:
        said = run(tmp_path, BINARY, "run", "c.csv", url=server.url.replace("http", "https"), env=trust, code=code)
    assert words in " ".join(said.split())
