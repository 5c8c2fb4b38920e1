import numba

from learnopt.cli.messages import announcing_compilation


def compile_a_function():
    numba.njit(lambda x: x + 1)(1)


def test_compiling_is_announced_once(capfd):
    with announcing_compilation():
        compile_a_function()
        compile_a_function()
    assert capfd.readouterr().err.lower().count("compiling") == 1


def test_compiling_after_the_command_is_silent(capfd):
    with announcing_compilation():
        pass
    compile_a_function()
    assert capfd.readouterr() == ("", "")
