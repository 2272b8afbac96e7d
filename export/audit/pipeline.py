"""The `audit` function: load the images, then run each search, strongest kind of match first."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from runtime.errors import InputError, needs_extra
from runtime.preprocess import check_scale
from runtime.readers import Source, Unread
from runtime.threads import check_threads

from .grouping.duplicate_groups import group_copies
from .images.image_set import ImageSet
from .loading.input_splits import opened, read_query, read_references, read_set
from .match_table import Kind, MatchTable, Neighbours
from .results import Audit, SetAudit

with needs_extra("cli"):
    from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class _Settings:
    nearest: bool
    altered: bool
    radius: float | None
    split: str | None
    against_split: str | None
    scale: int | None
    threads: int


def audit(
    query: Any,
    against: Any = None,
    *,
    nearest: bool = False,
    altered: bool = True,
    radius: float | None = None,
    split: str | None = None,
    against_split: str | None = None,
    scale: int | None = None,
    threads: int = 1,
) -> Audit:
    """Find copies of the query images among the references, or duplicates within one set.

    Args:
        query: A path, `"mnist"`, an array of images, a list of images of any sizes, or a tuple of
            images and labels. With no `against`, it may be a dict of those, by split.
        against: The references: one such set, a list of them, or a dict of them by name.
        nearest: Also find each query's nearest neighbour.
        altered: Also look for altered copies: cropped, flipped, recompressed and so on.
        radius: The largest Euclidean distance of a near copy, on pixels from 0 to 255. The default
            is 120 for 28×28, and allows the same noise per pixel at other sizes.
        split: The query's split.
        against_split: Use only this split of the references.
        scale: The query's largest possible value, 1 or 255. The references' is always inferred.
        threads: How many threads decode pictures and search.

    Returns:
        The matches, as an `Audit`; with no `against`, as a `SetAudit`.

    Raises:
        InputError: An input is unusable. Also if no leak was found but some images could not be
            read, since "clean" would then be unproven.
    """
    check_threads(threads)
    check_scale(scale)
    if radius is not None and not 0 <= radius < float("inf"):
        raise InputError(f"the radius must be a finite distance, 0 or more, not {radius}")
    if against is None and (nearest or against_split):
        raise InputError("--nearest and --against-split need references: give --against")
    settings = _Settings(nearest, altered, radius, split, against_split, scale, threads)
    # These matrices are too small to gain from BLAS's own threads.
    with opened(query) as source, threadpool_limits(1, "blas"):
        if against is None:
            result: Audit = _audit_within(source, settings)
        else:
            result = _audit_against(source, against, settings)
    if not len(result.leaked):
        _refuse_if_images_were_left(result.unread)
    return result


def _audit_against(query: Any, against: Any, settings: _Settings) -> Audit:
    queries, unread = read_query(query, settings.split, settings.scale, settings.threads)
    with closing(queries.full_size):
        references, left = read_references(against, settings.against_split, None, settings.threads)
        with closing(references.full_size):
            matches, neighbours = _match(queries, references, settings)
            if isinstance(query, Source) and settings.split is None:
                has_leaked = bool(matches.is_leak.any())
                unread += _check_side_arrays(query, references, settings, has_leaked)
    return Audit(**_findings(matches, settings), neighbours=neighbours, unread=unread + left)


def _match(
    queries: ImageSet, references: ImageSet, settings: _Settings
) -> tuple[MatchTable, Neighbours | None]:
    matches = MatchTable(queries, references, settings.threads)
    matches.add_exact()
    neighbours = matches.find_neighbours() if settings.nearest else None
    matches.add_masked()
    matches.add_near(settings.radius, neighbours)
    matches.add_altered(only_uncounted=not settings.altered)
    return matches, neighbours


def _check_side_arrays(
    query: Source, references: ImageSet, settings: _Settings, has_leaked: bool
) -> list[Unread]:
    """Audit extra arrays such as `originals` too, so that a leak in one never passes as clean."""
    unread = []
    for split in dict.fromkeys(part.split for part in query.parts if part.is_aside):
        name = f"{query.name}:{split}"
        if has_leaked:
            unread.append(Unread(name, "is a side array, not a query", may_hold_images=True))
            continue
        images, _ = read_query(query, split, None, settings.threads)
        with closing(images.full_size):
            leaked = _match(images, references, settings)[0].is_leak.sum()
        if leaked:
            raise InputError(
                f"the queries show no leak, but {leaked:,} of the images in {name} do, so there "
                f"is no verdict: audit them with --split {split}"
            )
    return unread


def _audit_within(data: Any, settings: _Settings) -> SetAudit:
    images, unread = read_set(data, settings.split, settings.scale, settings.threads)
    with closing(images.full_size):
        matches, groups = group_copies(images, settings.altered, settings.radius, settings.threads)
    return SetAudit(**_findings(matches, settings), neighbours=None, unread=unread, groups=groups)


def _findings(matches: MatchTable, settings: _Settings) -> dict[str, Any]:
    """The fields that `Audit` and `SetAudit` share."""
    queries, references = matches.queries, matches.references
    shared = [stack for key, stack in queries.stacks.items() if key in references.stacks]
    looked_for = [Kind.EXACT]
    if any(not stack.is_downscaled for stack in shared):
        looked_for += [Kind.MASKED, Kind.NEAR]
    if settings.altered:
        looked_for.append(Kind.ALTERED)
    names = ("kinds", "rows", "changes", "scores", "ambiguous", "is_leak", "expected_by_chance")
    found = {name: getattr(matches, name) for name in names}
    return {"queries": queries, "references": references, "looked_for": looked_for, **found}


def _refuse_if_images_were_left(unread: Sequence[Unread]) -> None:
    for each in unread:
        if each.may_hold_images:
            raise InputError(
                f"no leak was found, but {each.name} was not read, so there is no verdict: "
                f"it {each.cause}"
            )
