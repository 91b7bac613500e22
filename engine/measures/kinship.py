"""Which concepts are siblings, and which examples belong in one group."""

from collections.abc import Hashable, Sequence

from ..concepts.hierarchy import Hierarchy


def family_of(hierarchy: Hierarchy, id: str) -> list[str]:
    """The children of all the concept's parents, itself among them. A root's family is the roots."""
    parents = hierarchy[id].parents or (None,)
    return list(dict.fromkeys(child for parent in parents for child in hierarchy.children(parent)))


def has_single_parents(hierarchy: Hierarchy, ids: Sequence[str]) -> bool:
    """Whether none has two parents. In such a family, no member is above or below another."""
    return all(len(hierarchy[id].parents) <= 1 for id in ids)


def siblings_of(hierarchy: Hierarchy, id: str) -> list[str]:
    """The other children of any of its parents. One that is also above or below it is no sibling."""
    family = family_of(hierarchy, id)
    kin = {id} if has_single_parents(hierarchy, family) else {*hierarchy.lineage(id), *hierarchy.subtree(id)}
    return [other for other in family if other not in kin]


def group_names(links: Sequence[tuple[Hashable, str]]) -> dict[Hashable, str]:
    """For both ends of each link, the name of all that is linked with it: the least string among them."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(end for link in links for end in link)
    for link in links:
        joined.merge(*link)
    names: dict[Hashable, str] = {}
    for members in joined.subsets():
        names |= dict.fromkeys(members, min(member for member in members if isinstance(member, str)))
    return names
