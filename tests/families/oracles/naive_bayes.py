import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import CategoricalNB, MultinomialNB
from sklearn.preprocessing import OrdinalEncoder

from tests.families.oracles import floats
from tests.families.oracles.posteriors import write_posteriors, write_prediction, write_priors
from tests.families.oracles.student import numbers

SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "easy", "goal": "prior-decides"}},
    {"ask": ["*"], "draw": {"form": "documents", "goal": "zero-count", "smoothing": 0.5}},
]


def _text(query):
    return " ".join(query) if isinstance(query, list) else query


def expected(data, conventions):
    alpha = max(floats(data["smoothing"]), 1e-100)
    if "documents" in data:
        counter = CountVectorizer(lowercase=False, token_pattern=r"\w+")
        model = MultinomialNB(alpha=alpha).fit(counter.fit_transform(data["documents"]), data["y"])
        query = counter.transform([_text(data["query"])])
        logs = dict(zip(counter.get_feature_names_out(), model.feature_log_prob_.T, strict=True))
    else:
        rows, names, coder = np.array(data["rows"]), data["columns"][:-1], OrdinalEncoder(dtype=int)
        model = CategoricalNB(alpha=alpha).fit(coder.fit_transform(rows[:, :-1]), rows[:, -1])
        query = coder.transform([[data["query"][name] for name in names]])
        logs = {name: model.feature_log_prob_[at][:, query[0, at]] for at, name in enumerate(names)}
    logs = {f"likelihood.{name}": each for name, each in logs.items()} | {
        "prior": model.class_log_prior_,
        "joint": model.predict_joint_log_proba(query)[0],
        "posterior": model.predict_log_proba(query)[0],
    }
    found = {f"{name}.{c}": np.exp(each[at]) for name, each in logs.items() for at, c in enumerate(model.classes_)}
    return found | {"predict": model.predict(query)[0]}


def work(data, conventions, student):
    added, is_text = numbers(data["smoothing"]), "documents" in data
    labels = data["y"] if is_text else [row[-1] for row in data["rows"]]
    if is_text:  # a tally is every (value, class) pair that a likelihood is counted in
        words = [(word, c) for text, c in zip(data["documents"], labels, strict=True) for word in text.split()]
        query = _text(data["query"]).split()
        tallies = {word: (word, words) for word, _ in words}
        query = list(dict.fromkeys(query)) if student.believes("word-once") else query
    else:
        query = data["columns"][:-1]
        tallies = {a: (data["query"][a], [(row[at], row[-1]) for row in data["rows"]]) for at, a in enumerate(query)}
    priors = write_priors(labels, student)
    joints = {c: 1 if student.believes("no-prior") else prior for c, prior in priors.items()}
    for name, (value, tally) in tallies.items():
        for c in priors:
            below = len(tally) if student.believes("whole-total") else sum(label == c for _, label in tally)
            if student.believes("by-documents"):
                below = labels.count(c)
            if student.believes("reversed"):
                below = sum(each == value for each, _ in tally)
            extra = 0 if student.believes("no-smoothing") else added
            values = 1 if student.believes("one-value") else len({each for each, _ in tally})
            below += 0 if student.believes("bare-denominator") else extra * values
            estimate = student.write(f"likelihood.{name}.{c}", (tally.count((value, c)) + extra) / below)
            joints[c] *= estimate ** query.count(name)
    joints = {c: student.write(f"joint.{c}", joint) for c, joint in joints.items()}
    write_posteriors(joints, student)
    write_prediction(joints, student)
