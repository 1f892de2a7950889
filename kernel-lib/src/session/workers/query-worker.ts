import { ProfilingService } from "../../analysis/profile/profiling-service";
import { serve } from "../../system/worker-port";

serve(new ProfilingService());
