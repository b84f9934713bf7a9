"""`kinact keygen`"""

from pathlib import Path
from typing import Annotated

import typer


def keygen(
    name: Annotated[Path, typer.Argument(help="Where to write: NAME.key and NAME.key_secret.")],
    force: Annotated[bool, typer.Option("--force", help="Replace existing keys.")] = False,
) -> None:
    """Make a key pair for encrypted connections between machines."""
    from kinact.drivers.errors import KinactError
    from kinact.drivers.files import check_output
    from kinact.drivers.network.curve import PUBLIC_SUFFIX, SECRET_SUFFIX, write_keys

    if name.is_dir():
        raise KinactError(f"{name} is a folder. Add a name for the keys, like {name / 'hall'}.")
    stem = str(name).removesuffix(SECRET_SUFFIX).removesuffix(PUBLIC_SUFFIX)
    public, secret = Path(stem + PUBLIC_SUFFIX), Path(stem + SECRET_SUFFIX)
    check_output(public, force)
    check_output(secret, force)
    write_keys(public, secret)
    print(f"{public}: the public key. Copy it to the other machine.")
    print(f"{secret}: the secret key. It stays here.")
