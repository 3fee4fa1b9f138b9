from viewer.model import Report


def finding(places):
    report = Report()
    for place in places:
        report.add("frame-time-repaired", str(place), "wrong")
    return report.findings[0]


def merged(*findings):
    report = Report()
    for one in findings:
        report.include(one)
    return report.findings[0]


def test_a_merged_finding_counts_the_places_that_were_not_kept():
    both = merged(finding(range(250)), finding(range(1000, 1130)))
    assert (both.count, [place.where for place in both.places]) == (380, [str(place) for place in range(100)])


def test_what_is_known_already_is_not_counted_again():
    assert merged(finding(range(250)), finding(range(250))).count == 250
    assert merged(finding(range(250)), finding(range(300))).count == 300
    assert merged(finding(range(5)), finding(range(3, 150))).count == 150
