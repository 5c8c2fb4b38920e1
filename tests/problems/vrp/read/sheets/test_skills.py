import pytest

from learnopt import InputError


def may_serve(instance):
    return [[v for v in range(2) if instance.may_serve(v, stop)] for stop in instance.clients]


@pytest.mark.parametrize(
    ("stops", "vans"),
    [
        ("Fridge||Yes|No", "Fridge|Cold,Yes|Plain,No"),
        ("Needs tail lift?||TRUE|FALSE", "Has TailLift|Cold,y|Plain,"),
        ("Fridge required||x|", "Fridge van|Cold,x|Plain,-"),
        ("fridge||1|0", "fridge|Cold,1|Plain,0"),
        ("Tail lift||Yes|No", "skills|Cold,tail-lift|Plain,"),
        ("skills||Fridge|none", "Fridge|Cold,Yes|Plain,No"),
        ("skills||fridge|No", "skills|Cold,fridge|Plain,-"),
        ("skills||fridge|n/a", "skills|Cold,fridge|Plain,No"),
        ("Requires||Yes|No", "Skills|Cold,Yes|Plain,No"),
        ("Requires||Y|N", "Skills|Cold,yes|Plain,n"),
        ("skills||N|", "skills|Cold,N|Plain,S"),
        ("skills||X|", "skills|Cold,X|Plain,Y"),
    ],
)
def test_only_the_vehicle_with_a_skill_may_serve_the_stop_that_needs_it(day, stops, vans):
    assert may_serve(day(stops, f"name,{vans}")) == [[0], [0, 1]]


def test_a_skill_that_no_vehicle_says_yes_to_is_lacking(day):
    instance = day("Fridge||Yes|No", "name,Fridge|One,|Two,")
    assert may_serve(instance) == [[], [0, 1]]
    assert "Fridge as the skill fridge" in instance.notes[0]


@pytest.mark.parametrize(
    ("stops", "vans", "message"),
    [
        ("Chilled||Yes|No", "Fridge|V,Yes|W,No", "'Chilled' looks like a rule.*call it 'Fridge'"),
        ("Chilled||Yes|No", "skills|V,fridge|W,", "vehicles' skill 'fridge'.*'note Chilled'"),
        ("Fridge||Yes|maybe", "Fridge|V,Yes|W,No", "line 4: Fridge is 'maybe'. Give yes or no"),
        ("Requires||Yes|No", "skills|V,fridge|W,", "line 3: Requires is 'Yes'. Write the name"),
        ("Requires||fridge|", "skills|V,Yes|W,No", "line 2: skills is 'Yes'. Write the name"),
        ("Zone||North|South", "Zone|V,North|W,South", "'Zone' is on both sheets.*under skills"),
        ("Active||Yes|No", "Active|V,Yes|W,No", "'Active' looks like a rule"),
        ("Supplier||B|", "phone|V,1", "'Supplier' names other stops, such as 'B'.*picked_up_at"),
    ],
)
def test_a_column_that_may_say_who_serves_a_stop_is_refused(day, stops, vans, message):
    with pytest.raises(InputError, match=message):
        day(stops, f"name,{vans}")


@pytest.mark.parametrize(
    ("stops", "vans"),
    [
        ("Paid||Yes|No", "phone|V,1|W,2"),
        ("note Chilled||Yes|No", "Fridge|V,Yes|W,No"),
        ("Phone||555|556", "Phone|V,557|W,558"),
        ("Day||Monday|Monday", "Day|V,Monday|W,Monday"),
    ],
)
def test_other_columns_are_carried_along(day, stops, vans):
    assert may_serve(day(stops, f"name,{vans}")) == [[0, 1], [0, 1]]
