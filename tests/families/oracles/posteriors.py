"""How a student goes from the classes' counts to priors, and from joint probabilities to a prediction."""


def write_priors(labels, student):
    classes = list(dict.fromkeys(labels))
    counted = classes if student.believes("equal-priors") else labels
    return {c: student.write(f"prior.{c}", counted.count(c) / len(counted)) for c in classes}


def write_posteriors(joints, student):
    whole = 1 if student.believes("joint-as-posterior") else sum(joints.values())
    for c, joint in joints.items():
        student.write(f"posterior.{c}", joint / whole)


def write_prediction(scores, student):
    student.write("predict", student.best("class", scores), list(scores))
