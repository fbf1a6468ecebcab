"""The names of the `rewardboard` package, which are imported at first use."""

import rewardboard


def test_every_public_name_can_be_imported_and_is_listed():
    assert [getattr(rewardboard, name).__name__ for name in rewardboard.__all__] == rewardboard.__all__
    assert set(rewardboard.__all__) <= set(dir(rewardboard))
    assert not hasattr(rewardboard, "laod")
