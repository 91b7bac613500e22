"""The whole tree's relations, with each estimator and each inner product."""

from ..study import Study
from . import whole_tree
from .form import Form
from .options import option
from .whole_tree import WholeTree, branch_relations, series_of


class Options(whole_tree.Options):
    kind: str = option("Relation", "Relation a, or d where the branch has three levels.", kind="choice")

    @classmethod
    def settle(cls, form: Form) -> None:
        form.choose("kind", {kind: kind for kind in branch_relations(form.study, form.selection)[1]})


def measure(study: Study, options: Options) -> WholeTree:
    ids, relations = branch_relations(study, options.selection)
    series = (
        series_of(
            f"{name}, {product.capitalize()}",
            study.varied(fit=options.fit, estimator=estimator, product=product),
            ids,
            relations[options.kind],
        )
        for estimator, name in (("lda", "LDA"), ("mean", "Mean"))
        for product in ("causal", "euclidean")
    )
    return WholeTree(tuple(series), options.fit, options.kind)
