"""The hub's certificate. Its own is kept, so that saved addresses and invites outlast a restart."""

import datetime
import ssl
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from couchlink.system.errors import CouchlinkError
from couchlink.system.files import home, write_atomically


@dataclass(frozen=True)
class Identity:
    tls: ssl.SSLContext
    pin: bytes | None  # None for a certificate that players' systems trust by themselves


def own_identity() -> Identity:
    path = home() / "hub-identity.pem"
    if not path.exists():
        write_atomically(path, _new_pem(), private=True)
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
        return Identity(_context(path, path), certificate.fingerprint(hashes.SHA256()))
    except (OSError, ValueError) as error:
        raise CouchlinkError(
            f"Cannot use the hub's identity in {path}: {error}. Restore it from a backup, or delete it to make a new "
            "one; the hub's address then changes."
        ) from error


def _context(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key, password="")  # never ask for one
    context.num_tickets = 0
    return context


def _new_pem() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Couchlink hub")])
    # The pin is what is checked, so the dates only have to be valid ones.
    since, until = datetime.datetime(2000, 1, 1), datetime.datetime(9999, 12, 31)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), since, until)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + builder.sign(key, hashes.SHA256()).public_bytes(pem)
