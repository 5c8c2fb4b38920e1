from learnopt.core.clock import _Clock


def test_time_that_another_thread_lost_within_a_pause_is_left_out_once(monkeypatch):
    wall, clock = [100.0], _Clock()
    monkeypatch.setattr("learnopt.core.clock.perf_counter", lambda: wall[0])
    with clock.paused():
        wall[0] += 10
        clock.lost += 9
    wall[0] += 1
    assert clock.now() == 101
