import numpy as np

from danraku.knowledge.posts import build_threads
from danraku.knowledge.search.repeats import asked_in
from danraku.models.duplicates.model import Model
from danraku.models.duplicates.profile import profile_of
from danraku.training.duplicates import fit
from danraku.training.duplicates.questions import archive_of
from tests.knowledge.mails import records_of
from tests.search.archive import thread

THINGS = ["printer", "scanner", "router", "keyboard", "monitor", "camera", "speaker", "battery"]


def test_a_fitted_model_prefers_the_labelled_kind_of_pair_and_ignores_test_threads():
    mails, labels = [], []
    for day in range(48):
        thing = THINGS[day % len(THINGS)]
        mails += thread(f"n{day}", f"Broken {thing}", f"Why does my {thing} fail?", f"Reset the {thing}.", day=day)
        for back, relation in ((len(THINGS), "duplicate"), (1, "different")):
            if day >= back:
                pair = {"a_message": f"q-n{day - back}@example.org", "b_message": f"q-n{day}@example.org"}
                labels.append((pair | {"relation": relation}, True))
    archive = archive_of(build_threads(records_of(*mails)), labels, "en")
    arrays = fit([archive]).to_arrays()

    model = Model.from_arrays(arrays)
    profiles = np.stack([profile_of(asked_in(each.entry), model.lexicon) for each in archive.questions])
    found = {pair.earlier: probability for pair, probability in model.links(profiles, [(47, range(47))])}
    assert sorted(sorted(found, key=found.get)[-5:]) == [7, 15, 23, 31, 39]

    flipped = [pair._replace(duplicate=pair.duplicate != pair.tested) for pair in archive.pairs]
    assert flipped != archive.pairs
    again = fit([archive._replace(pairs=flipped)]).to_arrays()
    assert all(np.array_equal(arrays[name], again[name]) for name in arrays)
