"""Write files whole or not at all."""

import os
import tempfile
from pathlib import Path

from p2plib.errors import InputError


def require_writable(paths: list[Path]) -> None:
    """Refuse files that cannot be written, without creating anything that stays."""
    for path in paths:
        try:
            if path.is_dir():
                raise IsADirectoryError(0, "It is a folder")
            folder = next(p for p in path.absolute().parents if os.path.lexists(p))
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise _cannot_write(path, error) from None


def write_whole(texts: dict[Path, str]) -> None:
    """Write every file in full under a draft name, and only then rename them."""
    require_writable(list(texts))
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in texts}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(texts[path], encoding="utf-8", errors="backslashreplace")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {str(path)!r}: {error.strerror}. Choose another place (--out)."
    )
