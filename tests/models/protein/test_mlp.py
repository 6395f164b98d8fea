import json
import pickle
from pathlib import Path

import pytest
import torch
from torch import nn

from models import ProteinLocalizationClassifier, count_parameters, load_model
from models.protein.labels import COMPARTMENTS


def test_layers_and_initialisation():
    torch.manual_seed(0)
    net = ProteinLocalizationClassifier(480).net
    linear = [layer for layer in net if isinstance(layer, nn.Linear)]
    assert [tuple(layer.weight.shape) for layer in linear] == [(512, 480), (256, 512), (128, 256), (10, 128)]
    assert [layer.p for layer in net if isinstance(layer, nn.Dropout)] == [0.3, 0.3, 0.2]
    for layer in linear:
        assert layer.weight.std().item() == pytest.approx((2 / layer.in_features) ** 0.5, rel=0.1)
        assert not layer.bias.any()


def test_labels_come_from_the_argument_then_the_file_then_deeploc(tmp_path):
    path = tmp_path / "label_columns.json"
    path.write_text(json.dumps(["a", "b"]))
    assert ProteinLocalizationClassifier(4, label_names=["x"], label_columns_path=path).label_names == ["x"]
    assert ProteinLocalizationClassifier(4, label_columns_path=path).label_names == ["a", "b"]
    assert ProteinLocalizationClassifier(4).label_names == list(COMPARTMENTS)
    with pytest.raises(ValueError, match="num_labels"):
        ProteinLocalizationClassifier(4, num_labels=3, label_columns_path=path)


@pytest.mark.parametrize("text", ["{", "[]", "[1, 2]", '["a", "a"]'])
def test_an_invalid_label_file_warns(tmp_path, text):
    (tmp_path / "labels.json").write_text(text)
    with pytest.warns(UserWarning, match="DeepLoc"):
        assert ProteinLocalizationClassifier(4, label_columns_path=tmp_path / "labels.json").num_labels == 10


def test_predictions_for_one_and_many_with_each_form_of_thresholds():
    model = ProteinLocalizationClassifier(4, label_names=["a", "b"])
    model.net[12].weight.data.zero_()
    model.net[12].bias.data = torch.tensor([0.4, 0.7]).logit()
    one = torch.randn(4)
    assert model.predict_proba(one) == pytest.approx({"a": 0.4, "b": 0.7})
    assert model.predict_proba(one[None]) == [model.predict_proba(one)]
    assert model.predict(one) == {"a": 0, "b": 1}
    assert model.predict(one, {"a": 0.3}) == {"a": 1, "b": 1}
    assert model.predict(one.expand(2, 4), torch.tensor([0.3, 0.8])) == [{"a": 1, "b": 0}] * 2
    assert model.training
    with pytest.raises(ValueError, match="length 2"):
        model.predict(one, torch.tensor([0.5]))


def test_both_checkpoint_forms_load(tmp_path):
    model, path, batch = (
        ProteinLocalizationClassifier(4, label_names=["a", "b"]).eval(),
        tmp_path / "m.pt",
        torch.randn(3, 4),
    )
    named = {"state_dict": model.state_dict(), "label_names": ["a", "b"]}
    for checkpoint, names in [(named, ["a", "b"]), (model.state_dict(), ["label_0", "label_1"])]:
        torch.save(checkpoint, path)
        loaded = load_model(path, 4, None, "cpu")
        assert loaded.label_names == names and not loaded.training
        torch.testing.assert_close(loaded(batch), model(batch))


def test_a_checkpoint_with_pickled_objects_is_refused(tmp_path):
    torch.save({"state_dict": Path("object")}, tmp_path / "m.pt")
    with pytest.raises(pickle.UnpicklingError):
        load_model(tmp_path / "m.pt", 4)


def test_count_parameters(capsys):
    layer = nn.Linear(100, 10)
    layer.bias.requires_grad_(False)
    count_parameters(layer)
    assert capsys.readouterr().out == "Total parameters: 1,010\nTrainable parameters: 1,000\n"
