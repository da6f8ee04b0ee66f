"""What returners share."""

from typing import Any, Dict, Mapping, Optional


def get_returner_options(
    virtualname: Optional[str] = None, ret: Optional[Mapping[str, Any]] = None, attrs: Optional[Mapping[str, str]] = None, **kwargs: Any
) -> Dict[str, Any]:
    """Collects a returner's settings. The job's ret_kwargs win over a profile, its ret_config, the config and the defaults."""
    job, defaults = ret or {}, kwargs.get("defaults") or {}
    option = kwargs.get("__salt__", {}).get("config.option")

    def setting(key: str) -> Any:
        return option(key) if option else kwargs.get("__opts__", {}).get(key)

    def in_section(section: str, key: str) -> Any:
        whole = setting(section)
        return whole[key] if isinstance(whole, Mapping) and key in whole else setting(f"{section}.{key}")

    options: Dict[str, Any] = {}
    for name, key in (attrs or {}).items():
        found = job.get("ret_config") and in_section(f"{job['ret_config']}.{virtualname}", key)
        found = found or in_section(str(virtualname), key)
        if found != "":
            options[name] = found
        elif name in defaults:
            options[name] = defaults[name]

    profile_name = options.get(kwargs.get("profile_attr") or "")
    profile = profile_name and setting(profile_name)
    if profile:
        options.update({name: profile.get(f"{virtualname}.{key}") for name, key in kwargs["profile_attrs"].items()})
    options.update(job.get("ret_kwargs") or {})
    return options
