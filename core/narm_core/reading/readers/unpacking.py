"""Refusing a workbook that is encrypted or too large, before the library unpacks it."""

from zipfile import ZipFile

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request

_MAX_UNPACKED_BYTES = 4 << 30
_HARMLESS_BYTES = 64 << 20
_MAX_PACKING_RATIO = 100
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def password_refusal(request: Request) -> InputError:
    return InputError(
        f'"{request.name}" is encrypted with a password. Save a copy without one, and open that.'
    )


def check_binary(request: Request) -> None:
    with request.open() as stream:
        if _ENCRYPTED_STREAM in stream.read():
            raise password_refusal(request)


def member_named(package: ZipFile, name: str) -> str | None:
    """Some writers use capitals, or the backslashes of Windows."""
    members = package.namelist()
    return next((m for m in members if m.replace("\\", "/").casefold() == name.casefold()), None)


def check_package(request: Request, package: ZipFile) -> None:
    unpacked = sum(member.file_size for member in package.infolist())
    if unpacked > min(_MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, request.size * _MAX_PACKING_RATIO)):
        raise InputError(
            f'"{request.name}" would unpack to {unpacked / 1e6:,.0f} MB, which is past the limit '
            "for a workbook of its size. If it is a real table, save it as CSV."
        )
    names = package.namelist()
    if "encrypted-package" in names or any(member.flag_bits & 1 for member in package.infolist()):
        raise password_refusal(request)
    if "content.xml" in names:
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise password_refusal(request)
    elif not member_named(package, "xl/workbook.xml"):
        raise InputError(
            f'"{request.name}" is an archive, but no .xlsx or .ods workbook. '
            "Unpack it, or save the table in it as CSV or .xlsx."
        )
