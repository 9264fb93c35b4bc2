from functools import cached_property

from django.db import models

from annotate import prepared
from annotate.accounts.models import User
from annotate.corpus import names


class Verdict(models.TextChoices):
    """In the order of the checks: the first that fails gives the verdict."""

    UNSOLVABLE = "unsolvable"
    SINGLE_CANDIDATE = "single_candidate", "Single candidate"
    AMBIGUOUS = "ambiguous"
    VALID = "valid"


class Reason(models.TextChoices):
    WRONG_ANSWER = "wrong_answer", "Wrong gold answer"
    NOT_IN_PASSAGE = "not_in_passage", "Not in the passage"
    GARBLED = "garbled"


class Relation(models.TextChoices):
    COREFERENCE = "coreference"
    CAUSAL = "causal"
    SPATIOTEMPORAL = "spatiotemporal"
    NONE = "none"


class Scheme(models.Model):
    """What annotators are asked. With several skills allowed, `no_skill` and `nonsense` are offered too."""

    name = models.CharField(max_length=names.MAX_LENGTH, unique=True)
    title = models.CharField(max_length=200)
    guidelines = models.TextField(blank=True)
    multiple = models.BooleanField(help_text="Whether a question can take several skills.")
    asks_evidence = models.BooleanField()
    asks_validity = models.BooleanField()
    asks_several_sentences = models.BooleanField()
    is_builtin = models.BooleanField(default=False)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-is_builtin", "name"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def skills_by_key(self) -> dict[str, "Skill"]:
        return {skill.key: skill for skill in _skills_of(self.pk)}


class Skill(models.Model):
    scheme = models.ForeignKey(Scheme, models.CASCADE, related_name="skills")
    position = models.PositiveSmallIntegerField()
    key = models.CharField(max_length=40)
    name = models.CharField(max_length=60)
    hotkey = models.CharField(max_length=1, blank=True)
    definition = models.TextField(blank=True)
    example = models.TextField(blank=True)
    near_miss = models.TextField(blank=True)
    implies_several_sentences = models.BooleanField(default=False)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["scheme", "key"], name="unique_skill_key")]

    def __str__(self) -> str:
        return self.key


@prepared.select
def _skills_of(scheme_id: int) -> models.QuerySet[Skill]:
    return Skill.objects.filter(scheme=scheme_id)
