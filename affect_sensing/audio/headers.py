"""Finds where a file's header misleads a decoder: joined files, wrong lengths and lost pages."""

import re
import zlib
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import BinaryIO

# How a file of each format starts. A second start is that of another file, joined end to end.
ID3_TAG = rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}"
FILE_STARTS = (
    rb"RIFF....WAVE",
    rb"fLaC[\0\x80]\0\0\x22",
    rb"OggS\0\x02\0{8}",
    rb"\x1aE\xdf\xa3.{1,8}B\x86\x81",
    rb"\0\0\0[\x10-\x40]ftyp",
    ID3_TAG,
)
HEADER_BYTES = 32
SCAN_BYTES = 2**18
# An Ogg file has a start for each of its tracks, one after the other.
MIN_PART_BYTES = 512
MAX_OGG_PAGE_BYTES = 65_307
OGG_END_FLAG = 4
REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
MAX_WAV_CHUNKS = 1000
# Programs that write to a pipe state about 2 or 4 GiB.
UNKNOWN_WAV_BYTES = 0x7FFF0000
CUT_SHORT = "the file is cut short"
WRONG_LENGTH = "the header's length is wrong, so the audio is read to the file's end"


@dataclass(frozen=True)
class FilePart:
    """The bytes of a file, or of one of several that were joined. An ``end`` of 0 is a pipe's."""

    start: int = 0
    end: int = 0
    magic: bytes = b""
    """Its first four bytes."""
    has_length: bool = False
    """Whether its header can be trusted to say where the audio ends."""
    fault: str = ""
    """What to tell the user about it."""


def find_parts(path: Path, size: int) -> list[FilePart]:
    """The files that were joined to make this one of ``size`` bytes. Most give one part."""
    checks = {b"RIFF": _check_wav, b"OggS": _check_ogg}
    parts = []
    with path.open("rb") as file:
        for start, end in pairwise([*_find_starts(file, size), size]):
            magic = _read(file, start, 4)
            has_length, fault = checks[magic](file, start, end) if magic in checks else (True, "")
            parts.append(FilePart(start, end, magic, has_length, fault))
    return parts


def _find_starts(file: BinaryIO, size: int) -> list[int]:
    header, starts = _read(file, 0, HEADER_BYTES), [0]
    pattern = next((each for each in FILE_STARTS if re.match(each, header, re.DOTALL)), None)
    if header.startswith(b"\xff"):  # An MP3 without a tag.
        pattern = ID3_TAG
    if not pattern or _chunk_at(file, 0) == (b"RIFF", size - 8):
        return starts
    for offset in range(0, size, SCAN_BYTES):
        data = _read(file, offset, SCAN_BYTES + HEADER_BYTES)
        for match in re.finditer(pattern, data, re.DOTALL):
            if offset + match.start() >= starts[-1] + MIN_PART_BYTES:
                starts.append(offset + match.start())
    return starts


def _check_ogg(file: BinaryIO, start: int, end: int) -> tuple[bool, str]:
    """libsndfile passes over a damaged page without a word, so each is checked here."""
    position, serial = start, _read(file, start + 14, 4)
    for number in count():
        page = _ogg_page(file, position)
        if page[14:22] != serial + number.to_bytes(4, "little"):
            break
        position += len(page)
        if page[5] & OGG_END_FLAG:
            return end - position < MIN_PART_BYTES, ""
    first = max(start, end - MAX_OGG_PAGE_BYTES)
    last = _ogg_page(file, first + max(_read(file, first, end - first).rfind(b"OggS\0"), 0))
    return False, "" if last and last[5] & OGG_END_FLAG else CUT_SHORT


def _ogg_page(file: BinaryIO, position: int) -> bytes:
    """The page that starts here, or nothing if its checksum is wrong."""
    header = _read(file, position, 27)
    sizes = file.read(header[26]) if len(header) == 27 else b""
    page = header + sizes + file.read(sum(sizes))
    # Ogg's CRC is zlib's with the bits in the other order, and without its inversions.
    blanked = (page[:22] + bytes(4) + page[26:]).translate(REVERSED_BITS)
    crc = (zlib.crc32(blanked, 0xFFFFFFFF) ^ 0xFFFFFFFF).to_bytes(4, "big")
    return page if crc.translate(REVERSED_BITS) == page[22:26] and page[:4] == b"OggS" else b""


def _check_wav(file: BinaryIO, start: int, end: int) -> tuple[bool, str]:
    """A length is right if nothing follows the samples but another chunk or a tag."""
    position = start + 12
    for _ in range(MAX_WAV_CHUNKS):
        name, size = _chunk_at(file, position)
        position += 8 + size
        if name == b"data" or position > end:
            break
        position += size % 2
    if name != b"data":
        return True, ""
    if position > end:
        return False, CUT_SHORT if size < UNKNOWN_WAV_BYTES else ""
    for after in (position, position + size % 2):  # Some programs leave out the padding.
        name, size = _chunk_at(file, after)
        is_chunk = re.fullmatch(rb"[ -~]{4}", name) and after + 8 + size <= end
        if end - after < 8 or is_chunk or name.startswith((b"ID3", b"TAG")):
            return True, ""
    return False, WRONG_LENGTH


def _chunk_at(file: BinaryIO, position: int) -> tuple[bytes, int]:
    header = _read(file, position, 8)
    return header[:4], int.from_bytes(header[4:], "little")


def _read(file: BinaryIO, position: int, size: int) -> bytes:
    file.seek(position)
    return file.read(size)
