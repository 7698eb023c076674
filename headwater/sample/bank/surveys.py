"""The customer survey, whose answers a mapping of Informatica's Developer tool tidies."""

from pathlib import Path

from headwater.sample.imx_writer import Mapping, export, flat_file, folder, workflow


def _export() -> bytes:
    answers = flat_file("/data/survey/answers.csv", "ANSWER_ID OFFICE SCORE REMARK")
    scores = flat_file("/data/survey/office_scores.csv", "OFFICE MEAN_SCORE")
    tidy = Mapping("mplt_Tidy_Office", is_mapplet=True)
    tidy.step("MappletInput", "Input", "Raw")
    tidy.step("Expression", "Trim", ["Raw", "Tidy = UPPER(LTRIM(RTRIM(Raw)))"])
    tidy.step("MappletOutput", "Output", "Tidy")
    tidy.link("Input", "Trim", "Raw")
    tidy.link("Trim", "Output", "Tidy")
    mapping = Mapping("m_Score_Offices")
    mapping.access("Source", "Read_answers", answers)
    mapping.step("Filter", "Scored", "*From_answers", filterCondition="NOT ISNULL(SCORE)")
    mapping.use("Tidy_office", tidy)
    mean = mapping.step("Aggregator", "By_office", ["OFFICE", "SCORE", "MEAN_SCORE = AVG(SCORE)"])
    mean.fields["OFFICE"].values["groupBy"] = True
    mapping.access("Target", "Write_office_scores", scores)
    mapping.link("Read_answers", "Scored", "Group.*>From_answers")
    mapping.link("Scored", "Tidy_office", "From_answers/OFFICE>Input.Raw")
    mapping.link("Tidy_office", "By_office", "Output.Tidy>OFFICE")
    mapping.link("Scored", "By_office", "From_answers/SCORE>SCORE")
    mapping.link("By_office", "Write_office_scores", "OFFICE MEAN_SCORE")
    return export("Surveys", answers, scores, folder("Rules", tidy), mapping, workflow("wf_Survey", mapping))


def write(folder: Path) -> list[Path]:
    (folder := folder / "developer").mkdir(parents=True, exist_ok=True)
    (path := folder / "Surveys.xml").write_bytes(_export())
    return [path]
