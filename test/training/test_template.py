"""The recipe that explains every setting."""

import re

from helpers import ROOT
from pydantic import BaseModel

from affect_sensing.corpora.clips import CorpusEntry
from affect_sensing.training.recipe import Recipe, TeacherSettings, read_recipe

TEMPLATE = ROOT / "recipes" / "template.yaml"


def names(settings):
    for name, value in settings:
        yield name
        yield from names(value) if isinstance(value, BaseModel) else ()


def test_the_template_holds_the_defaults():
    plain = Recipe(name="my-model", corpora=[CorpusEntry(path="ratings.csv")])
    assert read_recipe(TEMPLATE, Recipe).model_dump() == plain.model_dump()


def test_the_template_names_every_setting():
    recipe = read_recipe(TEMPLATE, Recipe)
    wanted = {*names(recipe), *names(recipe.corpora[0]), *names(TeacherSettings())}
    assert wanted <= set(re.findall(r"\w+", TEMPLATE.read_text(encoding="utf-8")))
