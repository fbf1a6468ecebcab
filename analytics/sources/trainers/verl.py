"""verl's file logger: `{"step": …, "data": {…}}`."""

from dataclasses import replace

from analytics.sources.trainers.roles import Outline, Roles
from analytics.sources.trainers.usual_names import usual_roles

_WRAPPER = "data/"


def recognise(outline: Outline) -> Roles | None:
    wrapped = sum(field.startswith(_WRAPPER) for field in outline.fields)
    others = len(outline.fields) - wrapped
    if not outline.find("step") or not wrapped or others > 2:
        return None
    return replace(usual_roles(outline.without(_WRAPPER), "verl", "step"), wrapper=_WRAPPER)
