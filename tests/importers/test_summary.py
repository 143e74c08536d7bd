from tests.team.support import command


def test_removed_secrets_are_counted(home, write):
    path = write("id,role,text\n1,customer,Use 4111 1111 1111 1111 and cvv 737\n1,agent,No\n")
    said = command(home, "import", path)[1]
    assert "Secrets removed: 2 (card numbers 1, security codes and PINs 1)" in said
    assert "--saved" not in said


def test_a_table_of_questions_and_answers_is_trusted_only_with_saved(home, write):
    path = write("question,answer\nAre you open?,Until six.\nIs it free?,It is.\n")
    assert "--saved" in command(home, "import", path)[1]
    said = command(home, "import", "--saved", path)[1]
    assert "Saved replies: 2 new" in said
    assert "--saved" not in said
