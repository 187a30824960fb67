// One step of a recurrent layer, once its input and its state have been
// multiplied by their weights. One work-item for each unit of each sample and
// direction. T is float.

enum { kInGate, kOutGate, kForgetGate, kCandidateGate };
enum { kUpdateGate, kResetGate, kGruCandidateGate };

typedef struct {
  // In a state.
  uint index;
  uint unit;
  uint sample;
  uint direction;
  uint time;
} Unit;

// False for a work-item past the end.
bool find_unit(struct SequenceShape shape, uint turn, Unit* u) {
  u->index = get_global_id(0);
  u->unit = u->index % shape.units;
  u->sample = u->index / shape.units % shape.batch;
  u->direction = u->index / shape.units / shape.batch;
  u->time = u->direction < shape.first_reversed ? turn : shape.steps - 1 - turn;
  return u->direction < shape.directions;
}

uint index_in(struct SequenceSteps steps, Unit u) {
  return steps.first + u.time * steps.time_step + u.sample * steps.sample_step +
         u.direction * steps.direction_step + u.unit;
}

uint input_gate_index(const struct CellParameters* p, Unit u, int gate) {
  return index_in(p->input, u) + gate * p->shape.units;
}

uint state_gate_index(const struct CellParameters* p, Unit u, int gate) {
  return (u.index - u.unit) * p->gates + gate * p->shape.units + u.unit;
}

// An absent source is all zeros.
KERNEL copy_state(struct StateParameters p, IN(from), OUT(to), uint turn) {
  Unit u;
  if (!find_unit(p.shape, turn, &u)) return;
  WRITE(float, to)[index_in(p.to, u)] =
      from_buffer ? READ(float, from)[index_in(p.from, u)] : 0;
}

// The peepholes and the sequence may be absent. What a cell holds is up to the
// kernel.
#define CELL_TENSORS                                                  \
  IN(from_input), IN(from_state), IN(peepholes), OUT(hidden), OUT(cell), \
      OUT(sequence), uint turn
#define FROM_INPUT(gate) READ(float, from_input)[input_gate_index(&p, u, gate)]
#define FROM_STATE(gate) READ(float, from_state)[state_gate_index(&p, u, gate)]
#define GATE_SUM(gate) (FROM_INPUT(gate) + FROM_STATE(gate))
#define ACTIVATE(which, x) \
  apply_layer_function(u.direction == 0 ? p.forward[which] : p.backward[which], x)
#define YIELD(type, value, steps)                                  \
  const type result = value;                                       \
  WRITE(type, hidden)[u.index] = result;                           \
  if (sequence_buffer) WRITE(type, sequence)[index_in(steps, u)] = result

KERNEL step_plain(struct CellParameters p, CELL_TENSORS) {
  Unit u;
  if (!find_unit(p.shape, turn, &u)) return;
  YIELD(float, ACTIVATE(0, GATE_SUM(0)), p.sequence);
}

// The cell takes the state that has passed the reset gate.
KERNEL reset_gru(struct CellParameters p, CELL_TENSORS) {
  Unit u;
  if (!find_unit(p.shape, turn, &u)) return;
  WRITE(float, cell)[u.index] =
      ACTIVATE(0, GATE_SUM(kResetGate)) * WRITE(float, hidden)[u.index];
}

KERNEL step_gru(struct CellParameters p, CELL_TENSORS) {
  Unit u;
  if (!find_unit(p.shape, turn, &u)) return;
  float recalled = FROM_STATE(kGruCandidateGate);
  if (p.resets_product) recalled *= ACTIVATE(0, GATE_SUM(kResetGate));
  const float candidate = ACTIVATE(1, FROM_INPUT(kGruCandidateGate) + recalled);
  const float update = ACTIVATE(0, GATE_SUM(kUpdateGate));
  YIELD(float, (1 - update) * candidate + update * WRITE(float, hidden)[u.index],
        p.sequence);
}

#define PEEPHOLE(gate) \
  READ(float, peepholes)[(u.direction * 3 + gate) * p.shape.units + u.unit]
#define OPEN(gate, cell) \
  ACTIVATE(0, GATE_SUM(gate) + (peepholes_buffer ? PEEPHOLE(gate) * cell : 0))

KERNEL step_lstm(struct CellParameters p, CELL_TENSORS) {
  Unit u;
  if (!find_unit(p.shape, turn, &u)) return;
  float cell = WRITE(float, cell)[u.index];
  float in = OPEN(kInGate, cell);
  float forget = OPEN(kForgetGate, cell);
  if (p.coupling == kForgetFollows) forget = 1 - in;
  if (p.coupling == kInFollows) in = 1 - forget;
  cell = hold_within(forget * cell + in * ACTIVATE(1, GATE_SUM(kCandidateGate)),
                     -p.cell_clip, p.cell_clip);
  WRITE(float, cell)[u.index] = cell;
  YIELD(float, OPEN(kOutGate, cell) * ACTIVATE(2, cell), p.sequence);
}

short look_up_fixed(global const short* tables, int table, short x) {
  return tables[table * kFixedTableSize + as_ushort(x)];
}

short saturating_sum(int from_input, int from_state) {
  return convert_short_sat(add_sat((int)convert_short_sat(from_input), from_state));
}

#define INTEGER_GATE(gate, table)                                            \
  look_up_fixed(                                                             \
      tables, table,                                                         \
      saturating_sum(                                                        \
          rescale(READ(int, from_input)[input_gate_index(&p.cell, u, gate)], \
                  p.from_input[gate]),                                       \
          rescale(READ(int, from_state)[state_gate_index(&p.cell, u, gate)], \
                  p.from_state[gate])))

// The tables of the functions take the place of the peepholes.
KERNEL step_integer_lstm(struct IntegerCellParameters p, CELL_TENSORS) {
  Unit u;
  if (!find_unit(p.cell.shape, turn, &u)) return;
  global const short* tables = READ(short, peepholes);
  const int forget = INTEGER_GATE(kForgetGate, kLogisticTable);
  const int in = p.cell.coupling == kInFollows
                     ? SHRT_MAX - forget
                     : INTEGER_GATE(kInGate, kLogisticTable);
  const int sum =
      rounding_shift_right(forget * WRITE(short, cell)[u.index], 15) +
      rounding_shift_right(in * INTEGER_GATE(kCandidateGate, kTanhTable),
                           30 + p.cell_exponent);
  const short cell = clamp(sum, p.least_cell, p.most_cell);
  WRITE(short, cell)[u.index] = cell;
  const int product = INTEGER_GATE(kOutGate, kLogisticTable) *
                      look_up_fixed(tables, kCellTanhTable, cell);
  YIELD(char,
        convert_char_sat(
            add_sat(rescale(product, p.to_hidden), p.hidden_zero_point)),
        p.cell.sequence);
}
