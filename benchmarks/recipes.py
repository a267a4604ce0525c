"""Each recipe's accuracy and cost on Restaurant 100/50."""

from measuring import print_table
from runs import RESTAURANT, Args, Run, cost, main

from spacy_sentscore.workflow.trials import megabytes

# The other recipes are compared with the student settings of `quick`.
SPEEDS = ("default", "quick", "accurate")
TEACHERS = (*SPEEDS, "lora", "flan", "smollm")
STUDENTS = ("squared-error", "cnn", "bert-tiny", "minilm")
HEADER = ["Recipe", "Teacher F1", "Student F1", "Teach, min", "Label, min", "Distil, min"]
HEADER += ["Teacher, GB of memory", "Student, GB of memory", "Teacher, MB", "Student, MB"]


def describe(run: Run, recipe: str) -> list[str]:
    teacher = run.teacher("default" if recipe in STUDENTS else recipe)
    student = run.student(recipe if recipe in SPEEDS else f"quick,{recipe}", teacher)
    costs = [cost(step) for step in (teacher, run.scores(teacher, "raw"), student)]
    return [
        f"`{recipe}`",
        *(f"{run.f1(pipeline):.1f}" for pipeline in (teacher, student)),
        *(f"{step['seconds'] / 60:.1f}" for step in costs),
        f"{max(costs[0]['megabytes'], costs[1]['megabytes']) / 1024:.1f}",
        f"{costs[2]['megabytes'] / 1024:.1f}",
        f"{megabytes(teacher):.0f}",
        f"{megabytes(student):.1f}",
    ]


def recipes(args: Args) -> None:
    print_table(HEADER, [describe(Run(args, RESTAURANT), name) for name in TEACHERS + STUDENTS])


def base(args: Args) -> None:
    print_table(HEADER, [describe(Run(args, RESTAURANT), name) for name in ("quick", "base")])


if __name__ == "__main__":
    main(__doc__, recipes, base)
