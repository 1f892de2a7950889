import type { SoundRule } from "./sound-rules";

const VOWEL = "[AEIOUY]";

/** Conditions on the whole word, which hold at any position. */
const wordStarts = (pattern: string): string => `(?<=^(?=${pattern}).*)`;
const GERMANIC = wordStarts("VAN |VON |SCH");
const NOT_SLAVIC = wordStarts("(?!.*(?:W|K|CZ))");

/** Philips's Double Metaphone, for the primary code. The npm package of that name differs from Hop. */
// prettier-ignore
export const DOUBLE_METAPHONE: readonly SoundRule[] = [
  ["^(?:[GKP](?=N)|W(?=R)|P(?=S))", ""],
  [`^${VOWEL}`, "A"],
  ["BB?|P(?!H)[PB]?", "P"], ["FF?|PH|VV?", "F"], ["KK?|QQ?", "K"], ["LL?", "L"], ["NN?|Ñ", "N"], ["Ç", "S"],
  ["(?<=U)MB(?=$|ER)|MM?", "M"],

  ["CH(?=IA)|(?<=[^AEIOUY]A)CH(?![IE])|(?<=[BM]A)CH(?=ER)", "K"],
  ["^CA(?=ESAR)", "S"],
  ["(?<!^)CH(?=AE)|^CH(?=ARAC|ARIS|OR(?!E)|YM|EM)|(?<=OR)CH(?=ES|ID)|(?<=AR)CH(?=IT)", "K"],
  [`CH(?:${GERMANIC}|${wordStarts("MC")}|(?=[TS]))|(?<=^|[AOUE])CH(?=[LRNMBHFVW ]|$)`, "K"],
  ["CH|CCI(?=A)", "X"],
  ["(?<!WI)CZ", "S"],
  ["(?<=^A)CC(?:[IE]|H(?!U))|(?<=U)CCE(?=[ES])", "KS"],
  ["(?<!^M)CC(?:[IE]|H(?!U))", "X"],
  ["(?<!^M)CC|C[KGQ]", "K"], ["C[IEY]", "S"], ["C(?: [CQG]|C(?![EI]))?", "K"],

  ["DG[IEY]", "J"], ["DG", "TK"], ["D[TD]?", "T"],

  ["(?<=[^AEIOUY])GH", "K"], ["^GH(?=I)", "J"], ["^GH", "K"],
  ["(?<=[BHD]..?|[BH]...)GH", ""], ["(?<=[CGLRT].U)GH", "F"], ["(?<=I)GH", ""], ["GH", "K"],
  [`(?<!^${VOWEL})GN(?!EY)${NOT_SLAVIC}`, "N"], ["GN", "KN"],
  [`GL(?=I)${NOT_SLAVIC}`, "KL"],
  ["^G(?:Y|E(?=[SPBLYIR])|I(?=[BLNE]))", "K"],
  [`(?:(?<![EI])GE(?=R)|(?<![EIRO])GY)${wordStarts("(?![DRM]ANGER)")}`, "K"],
  [`(?:G[EIY]|(?<=[AO])GG(?=I))${GERMANIC}|GE(?=T)`, "K"],
  ["G[EIY]|(?<=[AO])GG(?=I)", "J"], ["GG?", "K"],

  [`(?<=^|${VOWEL})H${VOWEL}`, "H"],

  [`J${wordStarts("SAN ")}|^J(?=OSE(?: |$))`, "H"], ["J(?=OSE)", "J"],
  ["^JJ?|J$|(?<![SKL])J(?![LTKSNMBZ])J?", "J"], ["JJ", ""],

  [`(?<=(?<!M[EA])IE)R$${NOT_SLAVIC}`, ""], ["RR?", "R"],

  ["(?<=[IY])S(?=L)", ""], ["^S(?=UGAR)", "X"],
  ["SH(?=EIM|OEK|OLM|OLZ)", "S"], ["SH", "X"], ["SI[OA]", "S"],
  ["SCH(?=OO|UY|ED|EM)", "SK"], ["SCH", "X"], ["SC[IEY]", "S"], ["SC.?", "SK"],
  ["(?<=[AO]I)S$", ""], ["S[SZ]?", "S"],

  ["TIO(?=N)|TIA|TCH", "X"],
  [`(?:TH|TT(?=H))(?:(?=OM|AM)|${GERMANIC})`, "T"], ["TH|TT(?=H)", "0"], ["T[TD]?", "T"],

  ["WR", "R"], [`^W(?=${VOWEL}|H)`, "A"], [`W${wordStarts("SCH")}`, ""], ["WI[CT]Z", "TS"],
  ["^X", "S"], ["(?<=[AO]U)X$", ""], ["X[CX]?", "KS"],
  ["ZH", "J"], ["ZZ?", "S"],
];
