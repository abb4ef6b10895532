"""A code as eight 64-bit words, in SQL."""

WORDS = [f"w{index}" for index in range(8)]
WORDS_TYPE = f"STRUCT<{', '.join(f'{word}: BIGINT' for word in WORDS)}>"


def word_of(hex_text: str, index: int) -> str:
    """Signed, and zero-padded at the code's end. It is read in halves, since Sail's `conv` stops at 63 bits."""
    high, low = (
        f"CAST(conv(rpad(substr({hex_text}, {16 * index + start}, 8), 8, '0'), 16, 10) AS BIGINT)" for start in (1, 9)
    )
    return f"(shiftleft({high}, 32) | {low})"


def words_of(hex_text: str) -> str:
    return ", ".join(f"{word_of(hex_text, index)} AS {word}" for index, word in enumerate(WORDS))
