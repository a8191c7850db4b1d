"""The copy of a project that may be handed on."""

from narm_core.project.sharing import carried_over


def for_sharing(project):
    return carried_over(project, only_mined=True)[0]
