// The parts of attention that are not products. T is float.

// Appends the new keys or values to the past ones. One work-item for each
// element.
KERNEL join_history(struct HistoryParameters p, IN(past), IN(fresh),
                    OUT(output)) {
  const uint at = get_global_id(0);
  if (at >= p.count) return;
  const uint length = p.past_length + p.new_length;
  const uint element = at % p.size;
  const uint token = at / p.size % length;
  const uint head = at / p.size / length;
  global float* to = WRITE(float, output) + at;
  if (token < p.past_length) {
    *to = READ(float, past)[(head * p.past_length + token) * p.size + element];
    return;
  }
  *to = READ(float, fresh)[head / p.heads * p.heads * p.new_length * p.size +
                           head % p.heads * p.new_head_step +
                           (token - p.past_length) * p.new_token_step + element];
}

float larger_or_nan(float a, float b) { return a > b || isnan(a) ? a : b; }
float add_weights(float a, float b) { return a + b; }
DEFINE_GROUP_REDUCTION(largest_score, float, larger_or_nan)
DEFINE_GROUP_REDUCTION(total_weight, float, add_weights)

float capped(float score, float cap) {
  return cap > 0 ? cap * tanh(score / cap) : score;
}

bool is_in_window(const struct ScoreParameters* p, uint query, uint key) {
  const uint position = p->past_keys + query;
  return key < position ? position - key <= p->keys_before
                        : key - position <= p->keys_after;
}

// Turns scores into the weights of the values, in place. One group for each
// query.
KERNEL weigh_scores(struct ScoreParameters p, IN(mask), OUT(scores)) {
  local float largest_slots[GROUP_SIZE];
  local float total_slots[GROUP_SIZE];
  const uint row = get_group_id(0);
  const uint query = p.first_query + row % p.queries;
  const uint head = row / p.queries;
  const uint mask_row = head / p.heads * p.mask_sample_step +
                        head % p.heads * p.mask_head_step +
                        query * p.mask_query_step;
  global float* scores = WRITE(float, scores) + row * p.keys;

  float largest = -INFINITY;
  for (uint key = get_local_id(0); key < p.keys; key += GROUP_SIZE) {
    float score = p.caps_first ? capped(scores[key], p.cap) : scores[key];
    bool visible = key < p.mask_length && is_in_window(&p, query, key);
    if (visible && mask_buffer) {
      const uint at = mask_row + key * p.mask_key_step;
      if (p.bool_mask) {
        visible = READ(uchar, mask)[at] != 0;
      } else {
        score += READ(float, mask)[at];
      }
    }
    if (!visible) score = -INFINITY;
    if (!p.caps_first) score = capped(score, p.cap);
    scores[key] = score;
    largest = larger_or_nan(largest, score);
  }
  largest = largest_score(largest, largest_slots);

  // A query that sees no key weighs none, or all alike.
  const float blind_weight = p.caps_first ? 0 : 1;
  float total = 0;
  for (uint key = get_local_id(0); key < p.keys; key += GROUP_SIZE) {
    scores[key] =
        largest == -INFINITY ? blind_weight : exp(scores[key] - largest);
    total += scores[key];
  }
  total = total_weight(total, total_slots);
  if (total == 0) return;
  for (uint key = get_local_id(0); key < p.keys; key += GROUP_SIZE) {
    scores[key] /= total;
  }
}
