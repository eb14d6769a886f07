"""A lifecycle node whose transitions say why they failed."""

from collections.abc import Callable
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from affect_sensing.errors import AffectError, first_line
from affect_sensing.support.escaping import printable_lines


class ManagedNode(LifecycleNode):
    """Subclasses fill in ``load``, ``start``, ``stop`` and ``unload``, and may raise from them."""

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.is_active = False
        self.failure: AffectError | None = None
        self.is_managed = True
        """Whether a lifecycle manager asked for the transition that is being made."""
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = _refusing_errors(service.callback)

    def load(self) -> None: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def unload(self) -> None: ...

    def step_alone(self, transition: Callable[[], object]) -> None:
        """Make a transition with no manager, for whom a failure would have been logged."""
        self.is_managed = False
        transition()
        self.is_managed = True
        if self.failure:
            raise self.failure

    def halt(self) -> None:
        if self.is_active:
            self.stop()
            self.is_active = False

    def on_configure(self, _state: object) -> TransitionCallbackReturn:
        return self._attempt(self.load)

    def on_activate(self, _state: object) -> TransitionCallbackReturn:
        self.is_active = True
        outcome = self._attempt(self.start)
        self.is_active = self.failure is None
        return outcome

    def on_deactivate(self, _state: object) -> TransitionCallbackReturn:
        return self._attempt(self.halt)

    def on_cleanup(self, _state: object) -> TransitionCallbackReturn:
        return self._attempt(self.unload)

    def on_shutdown(self, _state: object) -> TransitionCallbackReturn:
        self._attempt(self.halt)
        return self._attempt(self.unload)

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        self.failure = None
        try:
            step()
        except Exception as error:  # rclpy would swallow it without a word.
            expected = isinstance(error, AffectError)
            self.failure = AffectError(
                str(error) if expected else f"{type(error).__name__}: {first_line(error)}"
            )
            if self.is_managed:
                self.get_logger().error(printable_lines(str(self.failure)))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS


def _refusing_errors(change_state: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """rclpy lets a request for an impossible transition end the process."""

    def answer(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError:
            response.success = False
            return response

    return answer
