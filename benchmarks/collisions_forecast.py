"""Forecasts from each tenth of the held-out clips, over the counts measured on all of them."""

import argparse
import tempfile

import numpy as np

import mediaprint
from collisions_split import clips_of

MEASURES = ("mean_per_occurrence", "between_file_pairs", "candidate_pairs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--tenths", type=int, default=10)
    parser.add_argument("--methods", nargs="*", default=["svd", "iter"], help="trained at 22 bits")
    parser.add_argument("--built-in", nargs="*", default=["moments"])
    arguments = parser.parse_args()
    spark, models = mediaprint.start_session(), [*arguments.methods, *arguments.built_in]
    clips = np.random.default_rng(0).permutation(clips_of(arguments.data, "probe", "unrelated"))
    tenths = {f"tenth-{number}": list(clips[number::10]) for number in range(arguments.tenths)}
    with tempfile.TemporaryDirectory() as lake:
        for method in arguments.methods:
            training = clips_of(arguments.data, "training")
            mediaprint.train(spark, training, lake, name=method, features="moments", method=method, bits=22)
        for collection, files in {"all": list(clips), **tenths}.items():
            mediaprint.index(spark, files, lake, model=models, collection=collection)
        for model in models:
            compare(spark, lake, model, tenths)


def compare(spark, lake, model, tenths):
    whole = mediaprint.collisions(spark, lake, model=model, collection="all", keep_copies=True).first()
    forecasts = [
        mediaprint.collisions(
            spark, lake, model=model, collection=tenth, forecast_hours=whole.hours, keep_copies=True
        ).first()
        for tenth in tenths
    ]
    for measure in filter(lambda measure: whole[measure], MEASURES):
        ratios = np.sort([row[f"forecast_{measure}"] / whole[measure] for row in forecasts])
        close = ((ratios >= 0.5) & (ratios <= 2)).sum()
        print(f"{model} {measure}: measured {whole[measure]:.4g}; {close} of {len(ratios)} within 2x:", ratios.round(2))


if __name__ == "__main__":
    main()
