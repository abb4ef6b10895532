"""One model's collisions in a corpus: its statistics, growth curve and forecast."""

import logging
from typing import NamedTuple

from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.run import Run
from mediaprint.lake.tables.index import QUERY_COLLECTION
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions import counts, figures
from mediaprint.pipelines.collisions.counts import CodeSample, Corpus
from mediaprint.pipelines.collisions.figures import Amount, Chances, Figures
from mediaprint.pipelines.collisions.forecast_size import ForecastSize
from mediaprint.pipelines.collisions.intervals import NearPairs
from mediaprint.pipelines.collisions.known_copies import copies_in_sample, with_is_copy
from mediaprint.pipelines.contents import fingerprints_of

log = logging.getLogger(__name__)
CURVE_STEPS = 8
CODEWORDS_IN_MEMORY = 2_000_000


class Scope(NamedTuple):
    collection: str | None
    probe: str | None
    against: str | None


def measure(run: Run, model: Model, scope: Scope, size: ForecastSize, keep_copies: bool) -> Figures:
    with run.log.phase("size", "Sizing the corpus"):
        corpus, copies = _corpus(run, model, scope, keep_copies)
        steps = _amounts(corpus, model, scope)
    with run.log.phase("sample", "Comparing a sample"):
        sample = counts.sampled_codewords(corpus, sum(steps, Amount()).codewords)
        is_whole = len(sample.codes) == sum(steps, Amount()).codewords
        if hidden := set() if keep_copies else copies_in_sample(run, model, sample):
            corpus = Corpus(corpus.prints, corpus.members.where(~F.xxhash64("media_id").isin(*hidden)))
            sample, steps = sample.without(hidden), _amounts(corpus, model, scope)
    if hidden and not is_whole:
        log.warning(
            "The sample held %d copies that no `dedup` has found. Run it first: the counts hold more.", len(hidden)
        )
    return _figures(run, corpus, model, steps, sample, size) | {"known_copies": copies + len(hidden)}


def _corpus(run: Run, model: Model, scope: Scope, keep_copies: bool) -> tuple[Corpus, int]:
    """The contents, and how many known copies were left out of them.

    The probe is step 0, even where `against` has the same bytes. The rest fall into steps by their hash.
    """
    name, named = F.col("collection"), [each for each in scope if each]
    files = run.lake.read("files").where(name.isin(named) if named else name != QUERY_COLLECTION)
    later = 1 + F.pmod(F.xxhash64("media_id"), CURVE_STEPS).cast("int")
    step = F.when(name == scope.probe, 0).otherwise(later) if scope.probe else F.lit(0)
    contents = files.groupBy("media_id").agg(F.min("path").alias("path"), F.min(step).alias("step"))
    prints = fingerprints_of(run, model).where(F.size("variant") > 0)
    plain = F.size("variant") - F.size(F.array_remove("variant", F.lit(0).cast("smallint")))
    seconds = F.coalesce("duration_s", F.try_element_at("time_s", F.lit(-1)))
    sizes = prints.select("media_id", "kind", plain.cast("bigint").alias("codewords"), seconds.alias("seconds"))
    members = run.scratch.materialise(contents.join(sizes, "media_id"))
    if keep_copies:
        return Corpus(prints, members), 0
    marked = run.scratch.materialise(with_is_copy(run.lake, members))
    return Corpus(prints, marked.where("NOT is_copy")), marked.where("is_copy").count()


def _amounts(corpus: Corpus, model: Model, scope: Scope) -> list[Amount]:
    sums = corpus.members.groupBy("step").agg(
        F.count("*"),
        F.expr("sum(IF(kind = 'video', seconds, 0)) / 3600"),
        F.expr("count_if(kind = 'image')"),
        F.sum("codewords"),
        F.expr("sum(codewords * (codewords - 1) div 2)"),
    )
    found, (_, probe, against) = {step: Amount(*values) for step, *values in sums.collect()}, scope
    if 0 not in found or (probe and len(found) == 1):
        where = f" in {probe!r}" if probe and 0 not in found else f" in {against!r} beyond the probe's" if probe else ""
        raise MediaprintError(f"There are no codewords of {model.name}{where}: run `index --model {model.name}` first.")
    return [found.get(step, Amount()) for step in range(1 + CURVE_STEPS if probe else 1)]


def _figures(
    run: Run, corpus: Corpus, model: Model, steps: list[Amount], sample: CodeSample, size: ForecastSize
) -> Figures:
    amount, points = sum(steps, Amount()), len(steps) if len(steps) > 1 else 0
    scale = size.scale(amount.files, amount.hours, amount.images)
    with run.log.phase("count", f"Counting {amount.codewords:,} codewords"):
        keep = run.scratch.stage if amount.codewords > CODEWORDS_IN_MEMORY else run.scratch.materialise
        repeated = keep(counts.repeated_codewords(corpus, amount.codewords, points))
        totals = counts.bucket_totals(repeated, points)
    with run.log.phase("hottest", "Finding the hottest codewords"):
        hottest = counts.hottest_codewords(corpus, repeated)
    near = NearPairs.among(sample.codes, sample.files, model.bits)
    counted = figures.counted_figures(totals, amount, model.bits)
    chances = Chances.of(near, model.radius, counted, sum(row.shared for row in totals), amount)
    return {
        **vars(amount),
        **counted,
        **figures.bit_figures(sample.codes, model.bits),
        **figures.near_figures(chances, near.distances, amount),
        **(figures.growth_figures(totals, steps, model.bits) if points else {}),
        **(figures.forecast_figures(chances, counted, amount, scale) if scale else {}),
        "buckets_rows": [row._asdict() for row in figures.bucket_sizes(totals, amount)],
        "hottest_rows": hottest,
    }
