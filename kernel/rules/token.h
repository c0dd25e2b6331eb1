/* Squares, sets of squares and piece tokens: the vocabulary of FEEN and GGN. */
#pragma once

#include "base/text.h"
#include "kernel/sanki.h"

enum {
    SQUARES = 64,
    LETTERS = 27 /* A is 1 and Z is 26; 0 is none */
};

typedef uint64_t squares;

#define FILE_A ((squares)0x0101010101010101)
#define RANK_1 ((squares)0xff)
#define EVERY_SQUARE (~(squares)0)

static inline squares only(unsigned square)
{
    return (squares)1 << square;
}

static inline unsigned lowest(uint64_t set)
{
    return (unsigned)__builtin_ctzll(set);
}

static inline unsigned take_lowest(uint64_t *set)
{
    unsigned member = lowest(*set);
    *set &= *set - 1;
    return member;
}

static inline bool at_most_one(squares set)
{
    return (set & (set - 1)) == 0;
}

/* Swaps file and rank: the square at an index in the order of names (a1, a2, ...), and back. */
static inline unsigned square_transposed(unsigned square)
{
    return square % 8 * 8 + square / 8;
}

static inline bool square_parse(struct text text, uint8_t *square)
{
    if (text.size != 2 || text.bytes[0] < 'a' || text.bytes[0] > 'h' || text.bytes[1] < '1' ||
        text.bytes[1] > '8')
        return false;
    *square = (uint8_t)((text.bytes[1] - '1') * 8 + text.bytes[0] - 'a');
    return true;
}

static inline void square_write(char out[2], unsigned square)
{
    out[0] = (char)('a' + square % 8);
    out[1] = (char)('1' + square / 8);
}

/* From the top: letter, side, state, ^ and '. Numeric order is the order of a FEEN's hands. */
typedef uint16_t token;

enum {
    TOKEN_DERIVED = 1,
    TOKEN_ROYAL = 2,
    TOKEN_MINUS = 0,
    TOKEN_PLUS = 4,
    TOKEN_BARE = 8,
    TOKEN_STATE = 12,
    TOKEN_SECOND = 16,
    TOKENS = LETTERS * 32
};

static inline token token_of(unsigned letter, unsigned side)
{
    return (token)(letter * 32 + side * TOKEN_SECOND + TOKEN_BARE);
}

static inline unsigned letter_of(token piece)
{
    return piece / 32;
}

static inline unsigned side_of(token piece)
{
    return piece / TOKEN_SECOND % 2;
}

static inline unsigned state_of(token piece)
{
    return piece & TOKEN_STATE;
}

static inline token with_state(token piece, unsigned state)
{
    return (token)((piece & ~TOKEN_STATE) | state);
}

static inline token with_letter(token piece, unsigned letter)
{
    return (token)(letter * 32 + piece % 32);
}

static inline token with_side(token piece, unsigned side)
{
    return (token)((piece & ~TOKEN_SECOND) | side * TOKEN_SECOND);
}

/* The bare token of a letter in either case, or 0. */
static inline token token_of_char(char c)
{
    if (c >= 'A' && c <= 'Z')
        return token_of((unsigned)(c - 'A' + 1), SANKI_FIRST);
    return c >= 'a' && c <= 'z' ? token_of((unsigned)(c - 'a' + 1), SANKI_SECOND) : 0;
}

static inline char letter_char(unsigned letter, unsigned side)
{
    return (char)((side == SANKI_FIRST ? 'A' : 'a') + letter - 1);
}

static inline bool take_char(struct text *text, char c)
{
    if (text->size == 0 || text->bytes[0] != c)
        return false;
    text->bytes++;
    text->size--;
    return true;
}

/* Takes an EPIN token from the front of the text; 0 if none is there. */
static inline token token_take(struct text *text)
{
    unsigned state = take_char(text, '+')   ? TOKEN_PLUS
                     : take_char(text, '-') ? TOKEN_MINUS
                                            : TOKEN_BARE;
    token piece = text->size > 0 ? token_of_char(text->bytes[0]) : 0;
    if (!piece)
        return 0;
    take_char(text, text->bytes[0]);
    piece |= take_char(text, '^') ? TOKEN_ROYAL : 0;
    piece |= take_char(text, '\'') ? TOKEN_DERIVED : 0;
    return with_state(piece, state);
}

/* Takes a number with no leading zero; 0 if none is there. Anything huge reads as above 64. */
static inline unsigned take_number(struct text *text)
{
    unsigned number = 0;
    while (text->size > 0 && number <= SANKI_PIECES_MAX && text->bytes[0] <= '9' &&
           text->bytes[0] >= (number ? '0' : '1')) {
        number = number * 10 + (unsigned)(text->bytes[0] - '0');
        take_char(text, text->bytes[0]);
    }
    return number;
}

/* Takes one rank of a FEEN, into zeroed squares. */
static inline bool take_rank(struct text *text, token rank[8])
{
    unsigned file = 0;
    while (file < 8) {
        unsigned run = take_number(text);
        if (run == 0 && !(rank[file] = token_take(text)))
            return false;
        file += run ? run : 1;
    }
    return file == 8;
}

static inline char state_char(token piece)
{
    return "-+\0"[state_of(piece) / TOKEN_PLUS];
}

/* Writes up to four characters and returns their end. */
static inline char *token_write(char *out, token piece)
{
    if (state_char(piece))
        *out++ = state_char(piece);
    *out++ = letter_char(letter_of(piece), side_of(piece));
    if (piece & TOKEN_ROYAL)
        *out++ = '^';
    if (piece & TOKEN_DERIVED)
        *out++ = '\'';
    return out;
}

/* The shape of an actor or a claimed status. */
static inline bool is_lowercase_word(struct text text, size_t longest)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] < 'a' || text.bytes[i] > 'z')
            return false;
    return text.size > 0 && text.size <= longest;
}
