"""`[fields.episodes]` and `[fields.metrics]`: the user's word on which field is which."""

from dataclasses import astuple, replace

from analytics.producers.roles import Outline, Roles, Unit
from analytics.producers.usual_names import column_components, signals_under, usual_roles
from analytics.settings import EpisodeFields, MetricFields, Settings


def apply_settings(roles: Roles, outline: Outline, settings: Settings) -> Roles:
    """A section speaks of the tables that have its fields; the others in the folder keep the usual names."""
    sections: dict[Unit, EpisodeFields | MetricFields] = {
        "episode": settings.episode_fields,
        "step": settings.metric_fields,
    }
    fits = {unit: _fit(section, outline, unit == roles.unit) for unit, section in sections.items()}
    unit = max(sections, key=lambda unit: (fits[unit], unit == roles.unit))
    if not fits[unit]:
        return roles
    if unit != roles.unit:
        roles = replace(usual_roles(outline, unit=unit), wrapper=roles.wrapper)
    section = sections[unit]
    if total := _find(outline, section.reward):
        components = roles.components or column_components(outline, total, unit)
        components = {signal: field for signal, field in components.items() if field != total}
        roles = replace(roles, total=total, components=components, rival_totals=())
    if section.components is not None and (_components(outline, section) or not section.components):
        roles = replace(roles, components=_components(outline, section))
    if isinstance(section, MetricFields):
        roles = replace(roles, step=_find(outline, section.step) or roles.step)
    else:
        task, group = _find(outline, section.task), _find(outline, section.group)
        roles = replace(roles, task=task or roles.task, group=group or roles.group)
        if section.outcomes is not None:
            found = (_find(outline, name) for name in section.outcomes)
            roles = replace(roles, outcomes=tuple(filter(None, found)))
    missing = tuple(name for name in named_fields(section) if not holds(outline, name))
    return replace(roles, missing=missing, recognised=roles.recognised or bool(roles.step and unit == "step"))


def named_fields(section: EpisodeFields | MetricFields) -> list[str]:
    values = (value if isinstance(value, tuple) else (value,) for value in astuple(section))
    return [name for names in values for name in names if name]


def _fit(section: EpisodeFields | MetricFields, outline: Outline, is_own_unit: bool) -> int:
    """How many of a section's names the table has. It takes a reward or a step to change a table's unit."""
    decisive = (section.reward, section.step) if isinstance(section, MetricFields) else (section.reward,)
    if not is_own_unit and not any(_find(outline, name) for name in decisive):
        return 0
    return sum(holds(outline, name) for name in named_fields(section))


def holds(outline: Outline, name: str) -> bool:
    return bool(_find(outline, name) or signals_under(outline, name))


def _find(outline: Outline, name: str | None) -> str | None:
    return outline.find(name, name.replace(".", "/")) if name else None


def _components(outline: Outline, section: EpisodeFields | MetricFields) -> dict[str, str]:
    components: dict[str, str] = {}
    for name in section.components or ():
        field = _find(outline, name)
        components |= signals_under(outline, name) or ({field: field} if field else {})
    return components
