static int members;

void plugin(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical(plugin)
        members++;
    }
}
