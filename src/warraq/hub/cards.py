"""The cards of model and dataset repositories."""

from typing import NamedTuple

from huggingface_hub import DatasetCard, DatasetCardData, EvalResult, ModelCard, ModelCardData

from ..datasets_scripts.sources.credits import get_credits
from ..inference.provenance import Provenance
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION


class _TaskDescription(NamedTuple):
    languages: list[str]
    purpose: str
    example: str
    limits: str


_TASK_DESCRIPTIONS = {
    TRANSLITERATION: _TaskDescription(
        languages=["jrb", "ar"],
        purpose="writes Judeo-Arabic in Arabic script",
        example="וצל כתאבך",
        limits="It does not translate Hebrew, and can mistake names and short quotations for the other language.",
    ),
    DIACRITIZATION: _TaskDescription(
        languages=["ar"],
        purpose="vocalises medieval Arabic",
        example="وصل كتابك",
        limits="It imposes classical grammar and case endings, also on colloquial text.",
    ),
}

_CREDITS_TEMPLATE = """\
| Material | Makers | Licence |
| --- | --- | --- |
{% for credit in credits -%}
| {{ credit.material }} | {{ credit.makers }} | {{ credit.licence or "Not stated" }} |
{% endfor -%}
"""

_MODEL_CARD_TEMPLATE = (
    """\
---
{{ card_data }}
---

# {{ repo_id }}

A Warraq model that {{ description.purpose }}.

```python
import warraq.pipelines
from transformers import pipeline

pipeline("{{ task }}", model="{{ repo_id }}")("{{ description.example }}")
```

Without the `warraq` package, leave out its import and pass `trust_remote_code=True`, which runs the code in this
repository.

## Results

{% if provenance.results -%}
| Text | Metric | % |
| --- | --- | --- |
{% for text, metric, value in provenance.results -%}
| {{ text }} | {{ metric }} | {{ value }} |
{% endfor -%}
{% else -%}
None were measured.
{% endif %}
## Training data and credit

{% if provenance.corpora -%}
- Warraq's corpora {{ provenance.corpora | join(", ") }}
{% elif not provenance.own_data -%}
Not recorded.
{% endif -%}
{% for line in provenance.own_data -%}
- {{ line }}
{% endfor -%}
{% if credits %}
"""
    + _CREDITS_TEMPLATE
    + """\
{% endif -%}
{% if has_lexicon %}
The lexicon holds counts of the training text's words and word pairs, under hashed keys.
{% endif %}
## Licence and limits

The code and weights are under Apache-2.0. The repository holds no running text of the training data.

{{ description.limits }}
It errs more on text unlike its training data, such as letters, accounts and fragments. Have a reader check what you
publish.
"""
)

_DATASET_CARD_TEMPLATE = (
    """\
---
{{ card_data }}
---

# {{ repo_id }}

Corpora of Warraq, for transliterating Judeo-Arabic and vocalising medieval Arabic.

```python
from datasets import load_dataset

load_dataset("{{ repo_id }}", "{{ corpora[0].name }}")
```

| Config | Content | Splits |
| --- | --- | --- |
{% for corpus in corpora -%}
| {{ corpus.name }} | {{ corpus.description }} | {{ corpus.splits | join(", ") }} |
{% endfor %}
## Credit and licences

The works are medieval, but most digital editions state no licence. Check before you redistribute their text.

"""
    + _CREDITS_TEMPLATE
    + """\
{{ "" }}
## Limits

Word pairs are aligned by a program, synthetic spellings are generated, and Hebrew flags cover whole words and have
errors. The Qāmūs is only partly vocalised. A training passage that shares eight words in a row with a test text is left
out.
"""
)


class CorpusConfig(NamedTuple):
    """One config of a dataset repository.

    Attributes:
        name: Its name on the Hub.
        source: Its name for `datasets_scripts.load`.
        description: Its content, in one line.
        splits: The splits that the repository has.
    """

    name: str
    source: str
    description: str
    splits: list[str]


def build_model_card(repo_id: str, task: str, has_lexicon: bool, provenance: Provenance) -> ModelCard:
    """Describe a model.

    Args:
        repo_id: A validated repository name.
        task: The model's task.
        has_lexicon: Whether the model has a lexicon.
        provenance: Its training data and results.

    Returns:
        The card, whose metadata has the task and the results.
    """
    description = _TASK_DESCRIPTIONS[task]
    eval_results = [
        EvalResult(
            task_type=task,
            dataset_type="warraq",
            dataset_name=text,
            dataset_config=text,
            metric_type=metric,
            metric_value=value,
        )
        for text, metric, value in provenance.results
    ]
    card_data = ModelCardData(
        language=description.languages,
        library_name="transformers",
        license="apache-2.0",
        pipeline_tag=task,
        tags=["warraq", task],
        model_name=repo_id,
        eval_results=eval_results or None,
    )
    return ModelCard.from_template(
        card_data,
        template_str=_MODEL_CARD_TEMPLATE,
        repo_id=repo_id,
        task=task,
        description=description,
        provenance=provenance,
        credits=get_credits(provenance.corpora),
        has_lexicon=has_lexicon,
    )


def build_dataset_card(repo_id: str, configs: list[CorpusConfig]) -> DatasetCard:
    """Describe a repository of corpora.

    Args:
        repo_id: A validated repository name.
        configs: All the configs that it has.

    Returns:
        The card, whose metadata tells `load_dataset` where each split is.
    """
    config_entries = [
        {
            "config_name": config.name,
            "data_files": [{"split": split, "path": f"{config.name}/{split}.parquet"} for split in config.splits],
        }
        for config in configs
    ]
    card_data = DatasetCardData(language=["jrb", "ar", "he"], license="other", tags=["warraq"], configs=config_entries)
    return DatasetCard.from_template(
        card_data,
        template_str=_DATASET_CARD_TEMPLATE,
        repo_id=repo_id,
        corpora=configs,
        credits=get_credits([config.source for config in configs]),
    )
