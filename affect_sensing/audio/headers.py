"""Finds where a file's header misleads a decoder: joined files, wrong lengths and lost pages."""

import re
import zlib
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import BinaryIO, Literal

# How a file of each format starts. A second start is that of another file, joined end to end.
ID3_TAG = rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}"
FILE_STARTS = (
    rb"RIFF....WAVE",
    rb"RF64....WAVE",
    rb"riff\x2e\x91\xcf\x11\xa5\xd6",
    rb"FORM....AIF[FC]",
    rb"caff\0\x01\0\0desc",
    rb"\.snd\0\0......\0\0\0[\x01-\x1b]\0...\0\0\0",
    rb"0&\xb2u\x8ef\xcf\x11\xa6\xd9",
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
MAX_CHUNKS = 1000
# FFmpeg refuses some headers that state no samples, so they are given this many bytes.
ANY_LENGTH = 2**16
AUDIO_CHUNKS = (b"data", b"SSND")
# Programs that write to a pipe state a size of nearly half or all of the largest that fits.
UNKNOWN_SHARE = 0.49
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
    header: bytes = b""
    """All before its samples, with a valid length, if they go on past the stated one. Not WAV's."""


@dataclass(frozen=True)
class ChunkFormat:
    """How a format lays out its chunks, each of which has a name, a size and a body. In bytes."""

    first: int = 12
    name_bytes: int = 4
    size_bytes: int = 4
    order: Literal["little", "big"] = "little"
    alignment: int = 2
    counted_header: int = 0
    """How much of the size is not the body."""
    before_samples: int = 0
    """How much of the audio's chunk is not samples."""

    def chunk_at(self, file: BinaryIO, position: int) -> tuple[bytes, int, int]:
        """The first four bytes of a chunk's name, and its body's position and size."""
        header = _read(file, position, self.name_bytes + self.size_bytes)
        size = int.from_bytes(header[self.name_bytes :], self.order) - self.counted_header
        return header[:4], position + self.name_bytes + self.size_bytes, max(size, 0)


WAV = ChunkFormat()
W64 = ChunkFormat(40, 16, 8, alignment=8, counted_header=24)
CHUNK_FORMATS = {
    b"RIFF": WAV,
    b"RF64": WAV,
    b"riff": W64,
    b"FORM": ChunkFormat(order="big", before_samples=8),
    b"caff": ChunkFormat(8, 4, 8, "big", alignment=1, before_samples=4),
    b".snd": ChunkFormat(order="big"),
}


def find_parts(path: Path, size: int) -> list[FilePart]:
    """The files that were joined to make this one of ``size`` bytes. Most give one part."""
    parts = []
    with path.open("rb") as file:
        for start, end in pairwise([*_find_starts(file, size), size]):
            magic = _read(file, start, 4)
            if magic in CHUNK_FORMATS:
                verdict = _check_length(file, start, end, magic)
            else:
                verdict = (
                    (*_check_ogg(file, start, end), b"") if magic == b"OggS" else (True, "", b"")
                )
            parts.append(FilePart(start, end, magic, *verdict))
    return parts


def _find_starts(file: BinaryIO, size: int) -> list[int]:
    header, starts = _read(file, 0, HEADER_BYTES), [0]
    pattern = next((each for each in FILE_STARTS if re.match(each, header, re.DOTALL)), None)
    if header.startswith(b"\xff"):  # An MP3 without a tag.
        pattern = ID3_TAG
    if not pattern or WAV.chunk_at(file, 0) == (b"RIFF", 8, size - 8):
        return starts
    if header[4:8] == b"ftyp" and (found := _mp4_starts(file, size)):
        return found  # A video can be gigabytes to search.
    for offset in range(0, size, SCAN_BYTES):
        data = _read(file, offset, SCAN_BYTES + HEADER_BYTES)
        for match in re.finditer(pattern, data, re.DOTALL):
            if offset + match.start() >= starts[-1] + MIN_PART_BYTES:
                starts.append(offset + match.start())
    return starts


def _mp4_starts(file: BinaryIO, size: int) -> list[int]:
    """Where each MP4 starts, if the boxes follow each other to the very end. Otherwise nothing."""
    position, starts = 0, []
    while position < size:
        box = _read(file, position, 16)
        length = int.from_bytes(box[:4], "big")
        length = int.from_bytes(box[8:], "big") if length == 1 else length
        if length < 8 or not box[4:8].isalnum():
            return []
        if box[4:8] == b"ftyp":
            starts.append(position)
        position += length
    return starts if position == size else []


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


def _check_length(file: BinaryIO, start: int, end: int, magic: bytes) -> tuple[bool, str, bytes]:
    """A length is right if nothing follows the samples but another chunk or a tag."""
    chunks = CHUNK_FORMATS[magic]
    size_bytes, position = chunks.size_bytes, start + chunks.first
    if magic == b".snd":  # AU has one header, and no chunks.
        body = start + int.from_bytes(_read(file, start + 4, 4), "big")
        size = int.from_bytes(file.read(4), "big")
    else:
        for _ in range(MAX_CHUNKS):
            name, body, size = chunks.chunk_at(file, position)
            position = body + size + -size % chunks.alignment
            if name in AUDIO_CHUNKS or position > end:
                break
        if name not in AUDIO_CHUNKS:
            return True, "", b""
    if magic == b"RF64":
        size, size_bytes = int.from_bytes(_read(file, start + 28, 8), "little"), 8
    if body + size > end:
        return False, CUT_SHORT if size < UNKNOWN_SHARE * 256**size_bytes else "", b""
    for padding in (0, -size % chunks.alignment):  # Some programs leave it out.
        name, following, length = chunks.chunk_at(file, after := body + size + padding)
        is_name = length if chunks is W64 else re.fullmatch(rb"[ -~]{4}", name)
        is_chunk = is_name and following + length <= end
        if end - after < 8 or is_chunk or name.startswith((b"ID3", b"TAG")):
            return True, "", b""
    return False, WRONG_LENGTH, b"" if magic == b"RIFF" else _valid_header(file, start, body, magic)


def _valid_header(file: BinaryIO, start: int, body: int, magic: bytes) -> bytes:
    """All before the samples, whose chunk's body is at ``body``, with a length that is valid."""
    chunks = CHUNK_FORMATS[magic]
    header = bytearray(_read(file, start, body + chunks.before_samples - start))
    field = 8 if magic == b".snd" else body - start - chunks.size_bytes
    for at in (field, chunks.name_bytes) if chunks is W64 else (field,):  # W64 has the file's too.
        header[at : at + chunks.size_bytes] = ANY_LENGTH.to_bytes(chunks.size_bytes, chunks.order)
    return bytes(header)


def _read(file: BinaryIO, position: int, size: int) -> bytes:
    file.seek(position)
    return file.read(size)
