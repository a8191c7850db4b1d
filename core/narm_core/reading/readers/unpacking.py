"""Refusing a workbook or archive that is encrypted or too large, before the library unpacks it."""

from zipfile import ZipFile

from narm_core.errors import InputError
from narm_core.reading.readers.request import Request

_MAX_UNPACKED_BYTES = 4 << 30
_HARMLESS_BYTES = 64 << 20
_MAX_PACKING_RATIO = 100
_PARTS_OF_DOCUMENTS = ("[Content_Types].xml", "xl/workbook.xml", "mimetype", "content.xml")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def password_refusal(request: Request) -> InputError:
    return InputError(
        f'"{request.name}" is encrypted with a password. Save a copy without one, and open that.'
    )


def check_binary(request: Request) -> None:
    if _ENCRYPTED_STREAM in request.read():
        raise password_refusal(request)


def member_named(package: ZipFile, name: str) -> str | None:
    """Some writers use capitals, or the backslashes of Windows."""
    members = package.namelist()
    return next((m for m in members if m.replace("\\", "/").casefold() == name.casefold()), None)


def is_plain_zip(request: Request) -> bool:
    """Whether it is an archive of files, and no document."""
    with request.through_library(), request.open() as stream:
        if stream.read(2) != b"PK":
            return False
        with ZipFile(stream) as package:
            return not any(member_named(package, name) for name in _PARTS_OF_DOCUMENTS)


def check_unpacked(request: Request, size: int) -> None:
    if size > min(_MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, request.size * _MAX_PACKING_RATIO)):
        raise InputError(
            f'"{request.name}" would unpack to {size / 1e6:,.0f} MB or more, which is past the '
            "limit for a file of its size. If it is a real table, save it as plain CSV."
        )


def check_package(request: Request, package: ZipFile) -> None:
    check_unpacked(request, sum(member.file_size for member in package.infolist()))
    names = package.namelist()
    if "encrypted-package" in names or any(member.flag_bits & 1 for member in package.infolist()):
        raise password_refusal(request)
    if "content.xml" in names and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise password_refusal(request)
    is_ods = "mimetype" in names and b"spreadsheet" in package.read("mimetype")
    if not (is_ods or member_named(package, "xl/workbook.xml")):
        raise InputError(
            f'"{request.name}" is a document, but no usual .xlsx or .ods workbook. '
            "Save the table in it as CSV or .xlsx."
        )
