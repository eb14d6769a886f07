"""Waits for messages and takes them, below rclpy's executor.

This file holds all use of rclpy's private API: ``WaitSet``, and the ``handle`` of a context, guard
condition or subscription. Messages are taken through rcl's own C function, because up to Jazzy
rclpy does not say who published one. test/ros/test_inbox.py guards both.
"""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.serialization import deserialize_message
from rclpy.utilities import get_default_context

from affect_sensing.stream import to_ns

# Humble pads a publisher's id to 24 bytes.
ID_BYTES = 16
NOTHING_TO_TAKE = 401


class _Allocator(ctypes.Structure):
    """rcutils_allocator_t"""

    _fields_ = (("functions_and_state", ctypes.c_void_p * 5),)


class _Bytes(ctypes.Structure):
    """rcl_serialized_message_t"""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", _Allocator),
    )


class _Info(ctypes.Structure):
    """rmw_message_info_t, with room for more fields."""

    _fields_ = (
        ("sent_ns", ctypes.c_int64),
        ("received_ns", ctypes.c_int64),
        ("number", ctypes.c_uint64),
        ("reception_number", ctypes.c_uint64),
        ("middleware", ctypes.c_void_p),
        ("publisher", ctypes.c_ubyte * ID_BYTES),
        ("rest", ctypes.c_ubyte * 256),
    )


# A symbol is also looked for in the libraries that this one links, so it is rclpy's own rcl.
_rcl = ctypes.PyDLL(rclpy_implementation.__file__)
_rcl.rcutils_get_default_allocator.restype = _Allocator
_rcl.rcl_take_serialized_message.argtypes = [ctypes.c_void_p] * 4


@dataclass(slots=True)
class Receipt:
    """A serialised message, and what the middleware knows of it."""

    data: bytes
    kind: type
    publisher: str
    """An id that is the same for all of one publisher's messages."""
    number: int
    """Counts the publisher's messages. It is constant on a middleware that does not count."""
    arrival_ns: int
    """By ``time.monotonic_ns``."""

    def decode(self) -> Any:
        """Return the message, or raise ``ValueError``."""
        try:
            return deserialize_message(self.data, self.kind)
        except RuntimeError:
            raise ValueError(f"it is damaged, or not the {self.kind.__name__} known here") from None


def publisher_id(endpoint: Any) -> str:
    """The id of a publisher that a node has listed."""
    return bytes(endpoint.endpoint_gid)[:ID_BYTES].hex()


class Taker:
    """Only one thread may wait and take. Any may wake it."""

    def __init__(self, context: Any = None) -> None:
        self._context = context or get_default_context()
        self._alarm = GuardCondition(None, None, self._context)
        self._bytes = _Bytes(allocator=_rcl.rcutils_get_default_allocator())
        self._info = _Info()
        self._addresses = ctypes.addressof(self._bytes), ctypes.addressof(self._info), None

    def wake(self) -> None:
        self._alarm.trigger()

    def wait(self, subscriptions: Sequence[Any], seconds: float) -> list[Any]:
        """Return those that have a message, as soon as one has, or after so long, or once woken."""
        waiting = rclpy_implementation.WaitSet(
            len(subscriptions), 1, 0, 0, 0, 0, self._context.handle
        )
        waiting.add_guard_condition(self._alarm.handle)
        for subscription in subscriptions:
            waiting.add_subscription(subscription.handle)
        waiting.wait(to_ns(seconds))
        return [s for at, s in enumerate(subscriptions) if waiting.is_ready("subscription", at)]

    def take(self, subscription: Any, system_ns: int, steady_ns: int) -> Receipt | None:
        """The oldest waiting message, if there is one. The two clocks were read just before."""
        code = _rcl.rcl_take_serialized_message(subscription.handle.pointer, *self._addresses)
        if code == NOTHING_TO_TAKE:
            return None
        if code:
            raise RuntimeError(f"rcl could not read {subscription.topic_name}: code {code}")
        data, info = ctypes.string_at(self._bytes.buffer, self._bytes.length), self._info
        # Not every middleware says when a message arrived.
        age_ns = max(system_ns - info.received_ns, 0) if info.received_ns else 0
        publisher = bytes(info.publisher).hex()
        return Receipt(data, subscription.msg_type, publisher, info.number, steady_ns - age_ns)
