"""Whole messages over a pipe, in one system call each when they are small."""

import os

_HEADER, _FIRST_READ, _PIPE_BYTES = 8, 1 << 14, 1 << 16


def send(pipe: int, message: bytes) -> None:
    data = len(message).to_bytes(_HEADER) + message
    sent = os.write(pipe, data)
    while sent < len(data):
        sent += os.write(pipe, memoryview(data)[sent:])


def receive(pipe: int) -> bytes:
    """The two sides take turns, so a read never reaches into a second message."""
    first = os.read(pipe, _FIRST_READ)
    left = _HEADER + int.from_bytes(first[:_HEADER]) - len(first)
    if not left:
        return first[_HEADER:]
    parts = [first[_HEADER:]]
    while left and (part := os.read(pipe, _PIPE_BYTES)):
        parts.append(part)
        left -= len(part)
    if left:
        raise ConnectionError("the other process has ended")
    return b"".join(parts)
