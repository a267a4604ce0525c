"""Print the entities that a pipeline finds in five sentences outside the example corpus."""

import argparse

import spacy

SENTENCES = [
    "I need a return from Kingussie to Edinburgh next Tuesday.",
    "Is there a ferry to Visby at 7:30 tomorrow?",
    "Book first class seats for three adults on 19 March.",
    "What time does the last coach leave from Morecambe?",
    "Two students want to get to Bremerhaven by 6 pm.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", help="folder or package name of a teacher or a student")
    nlp = spacy.load(parser.parse_args().pipeline)
    for doc in nlp.pipe(SENTENCES):
        print(f"\n{doc.text}")
        for ent in doc.ents:
            print(f"  {ent.text:<20} {ent.label_:<12} {ent._.sentscore:.2f}")


if __name__ == "__main__":
    main()
