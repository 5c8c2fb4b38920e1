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
        ("skills||Tail lift.|", "skills|Cold,taillift|Plain,"),
        ("Skill 1,Skill 2|,|gas,roof|gas,", "skills|Cold,All|Plain,gas"),
        ("skills||X|", "skills|Cold,X|Plain,Y"),
    ],
)
def test_only_the_vehicle_with_a_skill_may_serve_the_stop_that_needs_it(day, stops, vans):
    assert may_serve(day(stops, f"name,{vans}")) == [[0], [0, 1]]


def test_a_skill_that_no_vehicle_says_yes_to_is_lacking(day):
    instance = day("Fridge||Yes|No", "name,Fridge|One,|Two,")
    assert may_serve(instance) == [[], [0, 1]]
    assert "Fridge as skill fridge" in instance.notes[0]


@pytest.mark.parametrize(
    ("stops", "vans", "message"),
    [
        ("Fridge||Yes|maybe", "Fridge|V,Yes|W,No", "line 4: Fridge is 'maybe'. Give yes or no"),
        ("Requires||Yes|No", "skills|V,fridge|W,", "line 3: Requires is 'Yes'. Write the name"),
        ("Requires||fridge|", "skills|V,Yes|W,No", "line 2: skills is 'Yes'. Write the name"),
    ],
)
def test_a_cell_that_is_no_skill_is_refused(day, stops, vans, message):
    with pytest.raises(InputError, match=message):
        day(stops, f"name,{vans}")


@pytest.mark.parametrize(
    ("stops", "vans"),
    [
        ("Chilled||Yes|No", "Fridge|V,Yes|W,No"),
        ("Chilled||Yes|No", "skills|V,fridge|W,"),
        ("Temperature||Frozen|Ambient", "Refrigerated|V,Yes|W,No"),
        ("Temp||Chilled|Ambient", "Body|V,Reefer|W,Box"),
        ("Storage||Frozen|Ambient", "Equipment|V,Freezer|W,"),
        ("Job Type||Gas|", "Skills|V,Gas;Water|W,Water"),
        ("Job Type||Gas|Standard", "Gas|V,Yes|W,No"),
        ("Service Type||HVAC Repair|Standard", "Skills|V,HVAC|W,Plumbing"),
        ("Wheelchair||Yes|No", "Lift Equipped|V,Yes|W,No"),
        ("Milieuzone||ja|nee", "Elektrisch|V,ja|W,nee"),
        ("Small Truck Only||Y|N", "Size|V,Small|W,Large"),
        ("温度帯||冷蔵|常温", "冷蔵車|V,あり|W,なし"),
        ("Female carer only||Yes|No", "Gender|V,F|W,M"),
        ("Zone||North|", "Zone|V,North|W,South"),
        ("Driver||V|", "Phone|V,1|W,2"),
        ("Engineer Name||Driver A|", "Driver|V,Driver A|W,Driver B"),
        ("Hebebühne nötig||ja|nein", "Ladebordwand|V,x|W,"),
    ],
)
def test_the_printed_options_say_who_serves_a_stop(export, stops, vans):
    header, _, first, second = stops.split("|")
    stops = f"name,x,y,{header}|Depot,0,0,|A,1,0,{first}|B,2,0,{second}"
    instance, options = export(stops, f"name,{vans}")
    assert options
    assert may_serve(instance) == [[0], [0, 1]]
