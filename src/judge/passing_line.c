#include "judge/passing_line.h"

#include "base/text.h"
#include "framework/framework.h"

static str_list words_of(struct arena *arena, const char *line)
{
    return str_split(arena, str_lower(arena, line), WHITE_SPACE "*.:|[]=");
}

static bool word_fits(const char *word, const char *model)
{
    bool is_free_count = str_is_digit(*model) && !str_equal(model, "0");
    return is_free_count ? !word[strspn(word, DIGITS)] : str_equal(word, model);
}

static bool words_fit(const str_list *words, const str_list *model)
{
    bool fit = words->count == model->count;
    for (size_t i = 0; fit && i < words->count; i++)
        fit = word_fits(words->items[i], model->items[i]);
    return fit;
}

bool passing_line_is(const char *line, size_t length)
{
    struct arena scratch = {0};
    struct buffer clean = buffer_new(&scratch);
    text_add_clean(&clean, line, length);
    const str_list words = words_of(&scratch, clean.data);
    bool is_found = false;
    VEC_EACH (framework, &frameworks) {
        const str_list lines = str_split(&scratch, (*framework)->passing_output, "\n");
        VEC_EACH (model, &lines) {
            const str_list model_words = words_of(&scratch, *model);
            is_found |= words_fit(&words, &model_words);
        }
    }
    arena_free(&scratch);
    return is_found;
}
